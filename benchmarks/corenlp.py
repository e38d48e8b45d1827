"""Stanford CoreNLP's `kbp` extractor on redocred-dev, and its parses of the same documents as CoNLL-U.

    python -m benchmarks.corenlp DATA [--export FACTS.jsonl] [--work FOLDER]

Needs Java, Maven and 6 GB of memory. CoreNLP is under the GPL: it is downloaded and run, never shipped.
It runs once; later calls use its output in the work folder. FACTS is kgbuild's export of the folder's `docs/`.
"""

import argparse
import json
import resource
import runpy
import subprocess
import sys
from pathlib import Path

import psutil

from benchmarks.corenlp_output import SLOTS, Json, as_conllu, readings
from kgbuild.connectors.models import load_model

VERSION = "4.5.10"
ARTIFACT = f"<groupId>edu.stanford.nlp</groupId><artifactId>stanford-corenlp</artifactId><version>{VERSION}</version>"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion><groupId>kgbuild</groupId><artifactId>peer</artifactId><version>1</version>
  <dependencies>
    <dependency>{ARTIFACT}</dependency><dependency>{ARTIFACT}<classifier>models</classifier></dependency>
  </dependencies>
</project>"""
ANNOTATORS = "tokenize,pos,lemma,ner,depparse,coref,kbp"
PARTLY_KNOWN = {"P17", "P131", "P361", "P6", "P35"}
"""The gold has these mostly of places, and `kbp` fills slots only for people and organizations."""


def fetch_jars(work: Path) -> None:
    if not (work / "jars" / f"stanford-corenlp-{VERSION}-models.jar").exists():
        (work / "pom.xml").write_text(POM)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=work, stdout=sys.stderr, check=True)


def annotate(work: Path, words: list[int]) -> Json:
    """Runs the batch command line on one thread, and gives its speed. Start-up ends with the first document."""
    record = work / "speed.json"
    if not record.exists():
        fetch_jars(work)
        (work / "files.txt").write_text("".join(f"docs/{number}.txt\n" for number in range(len(words))))
        java = ["java", "-Xmx6g", "-XX:+UseSerialGC", "-cp", "jars/*", "edu.stanford.nlp.pipeline.StanfordCoreNLP"]
        options = f"-annotators {ANNOTATORS} -coref.md.type dep -threads 1 -encoding utf-8 -fileList files.txt"
        output = "-outputFormat json -outputDirectory json"
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        marks = []
        command = [*java, *options.split(), *output.split()]
        with subprocess.Popen(command, cwd=work, stderr=subprocess.PIPE, text=True) as process:
            for line in process.stderr or ():
                print(line, end="", file=sys.stderr)
                if "Processing file" in line:
                    marks.append(sum(psutil.Process(process.pid).cpu_times()[:2]))
        if process.returncode:
            sys.exit("CoreNLP failed; its messages are above.")
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = sum(usage[:2]) - before
        speed = {
            "words": sum(words),
            "cpu_seconds": round(seconds, 1),
            "start_up_cpu_seconds": round(marks[1], 1),
            "words_per_cpu_second": round(sum(words) / seconds),
            "words_per_cpu_second_after_start_up": round(sum(words[1:]) / (seconds - marks[1])),
            "peak_megabytes": usage.ru_maxrss // 1024,
        }
        record.write_text(json.dumps(speed))
    return dict(json.loads(record.read_text()))


class Scorer:
    """The scoring script that comes with the data, on all relations or on some."""

    def __init__(self, data: Path) -> None:
        self.script = runpy.run_path(str(data.resolve().parent / "tools" / "score_facts.py"))
        self.gold: list[Json] = self.script["read_jsonl"](data / "documents" / "redocred-dev.jsonl.xz")

    def folded(self, relation: str) -> str:
        return str(self.script["INVERSE_OF"].get(relation, relation))

    def score(self, facts: list[Json], relations: set[str] | None = None) -> Json:
        gold = self.gold
        if relations is not None:
            gold = [own | {"facts": [f for f in own["facts"] if self.folded(f[1]) in relations]} for own in gold]
        return dict(self.script["score"](gold, facts))

    def best_reading(self, number: int, choices: list[Json]) -> Json:
        """The reading that the gold has, if it has one."""
        alone = [choice | {"evidence": [{"document": "0"}]} for choice in choices]
        right = [self.script["score"]([self.gold[number]], [fact])["precision"] for fact in alone]
        return choices[right.index(max(right))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--export", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/corenlp"))
    arguments = parser.parse_args()
    work, scorer = arguments.work, Scorer(arguments.data)
    scorer.script["write"](scorer.gold, work / "docs")
    print("speed", json.dumps(annotate(work, [len(document["text"].split()) for document in scorer.gold])))

    (work / "conllu").mkdir(exist_ok=True)
    systems: dict[str, list[Json]] = {"corenlp-nearest": [], "corenlp-best": []}
    for number, gold in enumerate(scorer.gold):
        document = json.loads((work / "json" / f"{number}.txt.json").read_bytes())
        (work / "conllu" / f"{number}.conllu").write_text(as_conllu(document), encoding="utf-8")
        for choices in readings(document, f"docs/{number}.txt"):
            systems["corenlp-nearest"].append(choices[0])
            systems["corenlp-best"].append(scorer.best_reading(number, choices) if gold["facts"] else choices[0])
    for name, facts in systems.items():
        (work / f"{name}.jsonl").write_text("".join(json.dumps(fact) + "\n" for fact in facts))
    if arguments.export:
        systems["kgbuild"] = scorer.script["read_jsonl"](arguments.export)

    theirs = {choice.lstrip("-") for choices in SLOTS.values() for choice in choices.split()} - PARTLY_KNOWN
    shared = theirs & {scorer.folded(relation.wikidata or "") for relation in load_model().relations}
    for name, facts in systems.items():
        print(name, "all relations", json.dumps(scorer.score(facts)))
        print(name, "shared relations", json.dumps(scorer.score(facts, shared)))


if __name__ == "__main__":
    main()
