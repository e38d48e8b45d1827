"""The `neo4j` fixture, for every test folder: a real, empty server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "neo4j"


def _script(*arguments, check=True):
    """The variables that scripts/neo4j exports."""
    quick_start = {**os.environ, "JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"}  # halves a short-lived server's work
    done = subprocess.run([sys.executable, SCRIPT, *arguments], env=quick_start, capture_output=True, text=True)
    if check and done.returncode:
        pytest.fail(done.stderr)
    return dict(line.removeprefix("export ").split("=", 1) for line in done.stdout.splitlines())


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """The variables for a server that tests may wipe. NEO4J_URI counts only if it names the script's own server."""
    running = _script("env", check=False)
    if running and running["NEO4J_URI"] == os.environ.get("NEO4J_URI"):
        yield running
        return
    missing = [name for name, program in (("Java", "java"), ("Maven", "mvn")) if not shutil.which(program)]
    if missing and not os.environ.get("CI"):
        pytest.skip(f"Neo4j needs {' and '.join(missing)}, which this machine lacks")
    home = tmp_path_factory.mktemp("neo4j")
    try:
        yield _script("start", "--home", home, "--port", "0")
    finally:
        _script("stop", "--home", home)
        shutil.rmtree(home)


@pytest.fixture
def neo4j_driver(neo4j_server, monkeypatch):
    """Direct access to the emptied server, as its other users have."""
    from neo4j import GraphDatabase

    for name, value in neo4j_server.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("NEO4J_DATABASE", raising=False)
    credentials = (neo4j_server["NEO4J_USERNAME"], neo4j_server["NEO4J_PASSWORD"])
    with GraphDatabase.driver(neo4j_server["NEO4J_URI"], auth=credentials, notifications_min_severity="OFF") as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        yield driver


@pytest.fixture
def neo4j(neo4j_server, neo4j_driver):
    """The address of an empty server, whose credentials are in the environment."""
    return neo4j_server["NEO4J_URI"]
