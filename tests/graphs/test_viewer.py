"""The page, used in headless Chromium."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from kgbuild.connectors.viewer import Maps, TextualRelation, content, render
from kgbuild.records.graph import Chunk, Entity, Evidence, Fact, Graph

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None and not os.environ.get("CI"):
        pytest.skip("the viewer's tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def view(browser, tmp_path):
    """Opens a graph's page. Any error, or any request beyond the file itself, fails the test."""
    file = tmp_path / "graph.html"
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 760})
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url != file.as_uri() and trouble.append(request.url))

    def open_page(graph, maps=None):
        file.write_text(render(graph, maps), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


def settle(page):
    page.locator("#canvas[aria-busy=false]").wait_for()


def drawn_entities(page):
    return set(page.evaluate("nodes.getIds().map((index) => entities[index].name)"))


def drawn_links(page):
    return sorted(page.evaluate("edges.map((edge) => edge.label + (edge.dashes ? '?' : ''))"))


def middle(page, *names):
    """The point on the drawing between these entities."""
    settle(page)
    place = "(name) => network.canvasToDOM(network.getPosition(entities.findIndex((entity) => entity.name === name)))"
    points = [page.evaluate(place, name) for name in names]
    return {axis: sum(point[axis] for point in points) / len(points) for axis in "xy"}


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def test_search_and_expand(view, graph):
    page = view(graph)
    expect(page.locator("#totals")).to_have_text("6 entities · 6 facts · 1 predicted link")
    search(page, "nobody")
    expect(page.locator("#matches")).to_contain_text("No entity")
    search(page, "RÓBINSON")
    expect(page.locator("#details h2")).to_have_text("Michelle Obama")
    assert drawn_entities(page) == {"Michelle Obama", "Barack Obama", "Harvard Law School", "Hawaii"}
    page.dblclick("#canvas", position=middle(page, "Hawaii"))
    assert "Honolulu" in drawn_entities(page)


def test_an_edge_shows_its_sentences_with_both_mentions(view, graph):
    page = view(graph)
    page.click("#canvas", position=middle(page, "Barack Obama", "Michelle Obama"))
    expect(page.locator("#details blockquote")).to_have_text([graph.chunks[1].text, graph.chunks[0].text])
    expect(page.locator("#details mark")).to_have_text(["He", "Michelle Robinson"])
    page.click("#canvas", position=middle(page, "Barack Obama"))
    page.click("#details .row:has-text('Harvard')")
    expect(page.locator("#details figcaption")).to_have_text("secret/report.pdf, page 3")


def test_marks_count_characters_as_python_does(view, graph):
    chunk = Chunk("c", "a.txt", 0, 28, "🚀 Honolulu is Obama's home.")
    page = view(replace(graph, facts=[replace(graph.facts[0], evidence=(Evidence(chunk, (14, 19), (2, 10)),))]))
    page.click("#details .row:has-text('Honolulu')")
    expect(page.locator("mark.subject")).to_have_text("Obama")
    expect(page.locator("mark.object")).to_have_text("Honolulu")


def test_predictions_stand_apart_with_their_reasons(view, graph):
    page = view(graph)
    assert [label for label in drawn_links(page) if label.endswith("?")] == ["residence?"]
    page.click("#details .guess .row")
    expect(page.locator("#details")).to_contain_text("Probability 42%")
    expect(page.locator("#details figure")).to_have_text(list(graph.predictions[0].reasons))


def test_filters(view, graph):
    page = view(graph)
    page.uncheck("#predicted")
    assert drawn_links(page) == ["educated at", "educated at", "located in", "place of birth", "spouse", "visited"]
    page.fill("#confidence", "85")
    assert drawn_links(page) == ["educated at", "located in", "place of birth", "spouse"]
    page.click("#none")
    page.check("input[value=SPOUSE]")
    assert drawn_entities(page) == {"Barack Obama", "Michelle Obama"}


def test_relations_and_maps(view, graph):
    vectors = np.random.default_rng(0).normal(size=(12, 8)).astype(np.float32)
    wordings = [TextualRelation(f"<b>phrase {row}", "SPOUSE", vector) for row, vector in enumerate(vectors)]
    page = view(graph, Maps(wordings, {entity.id: vectors[row] for row, entity in enumerate(graph.entities)}))
    page.click("text=Relations and maps")
    expect(page.locator("#relation-list article").first).to_have_text("EDUCATED_ATP692 factsstudied at2")
    expect(page.locator("#phrase-map-caption")).to_contain_text("t-SNE of 12")
    expect(page.locator("#entity-map-caption")).to_contain_text("t-SNE of the 5")
    name = page.evaluate("entities[content.entityMap[3].entity].name")
    point = page.evaluate("((map) => map.canvasToDOM(map.getPosition(3)))(maps.get('entity-map'))")
    page.click("#entity-map", position=point)
    expect(page.locator("#details h2")).to_have_text(name)


def test_a_map_keeps_like_vectors_close(graph):
    centres = np.repeat(np.eye(2, 8), 15, axis=0)
    vectors = (centres + np.random.default_rng(0).normal(0, 0.05, centres.shape)).astype(np.float32)
    points = content.page_content(graph, Maps([TextualRelation("", "", vector) for vector in vectors]))["phraseMap"]
    places = np.array([point["at"] for point in points])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert (centres[nearest] == centres).all()


def test_markup_in_names_stays_text(view, graph_of_names):
    graph = graph_of_names()
    name = next(entity.name for entity in graph.entities if "<script>" in entity.name)
    page = view(graph)
    search(page, "<script>")
    expect(page.locator("#details h2")).to_have_text(name)
    page.locator("#details .row").first.click()
    expect(page.locator("#details h2")).to_contain_text(name)
    page.click("text=Relations and maps")
    expect(page.locator("#relation-list")).to_contain_text(name)
    expect(page.locator("script")).to_have_count(2)
    assert page.evaluate("window.hacked") is None


def test_a_large_graph_shows_a_stated_part(view, graph, monkeypatch):
    monkeypatch.setattr(content, "MAX_FACTS", 100)
    hub, born = graph.entities[0], graph.relations[0]
    places = [Entity(f"p{index}", f"Place {index}", "Place") for index in range(1000)]
    facts = [*(Fact(hub, born, place, 0.5) for place in places), *graph.facts]
    page = view(replace(graph, entities=[*graph.entities, *places], facts=facts))
    expect(page.locator("#totals")).to_contain_text("99 of 1,006 entities · the best-supported 100 of 1,006 facts")
    assert "Michelle Obama" in drawn_entities(page)
    before = len(drawn_entities(page))
    page.click("#details >> text=Expand")
    assert before < len(drawn_entities(page)) < 50


def test_dense_links_are_thinned_but_each_can_be_opened(view, graph):
    barack, michelle = graph.entities[:2]
    facts = [Fact(barack, relation, michelle, 0.9 - row / 10) for row, relation in enumerate(graph.relations)]
    page = view(replace(graph, facts=facts, predictions=[]))
    assert drawn_links(page) == ["place of birth", "spouse"]
    expect(page.locator("#hint")).to_contain_text("2 of the 7 links")
    page.locator("#details .row").last.click()
    assert drawn_links(page) == ["place of birth", "spouse", "visited"]


def test_an_empty_graph(view):
    page = view(Graph([], [], []))
    expect(page.locator("#details")).to_contain_text("The graph is empty")
    page.click("text=Relations and maps")
    expect(page.locator("#phrase-map-caption")).to_contain_text("too few")
