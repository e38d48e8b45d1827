"""kgbuild from Python. Run it as `python examples/library.py [WORKSPACE]`."""

import sys
from pathlib import Path

import kgbuild

with kgbuild.open(sys.argv[1] if len(sys.argv) > 1 else None) as kg:
    summary = kg.ingest(Path(__file__).with_name("docs"))
    print(f"{summary.facts} facts from {summary.documents} documents")

    print("\nSchools, by Cypher:")
    schools = "MATCH (:Entity {name: $name})-[:EDUCATED_AT]->(school:Entity) RETURN school.name AS school"
    for row in kg.query(schools, name="Barack Obama"):
        print(" ", row["school"])

    print("\nThe best-attested facts, each with a sentence:")
    for fact in sorted(kg.show("Barack Obama").facts, key=lambda fact: -fact.support)[:3]:
        chunk = fact.evidence[0].chunk
        print(f"  {fact.subject.name} {fact.relation.name} {fact.object.name}\n    {chunk.text} ({chunk.document})")

    print("\nMissing links:")
    for link in kg.complete("Barack Obama", top=3):
        print(f"  {link.probability:.2f} {link.subject} {link.relation} {link.object}\n    {link.reasons[0]}")

    network = kg.to_networkx()
    print("\nBest connected:", ", ".join(sorted(network, key=network.degree, reverse=True)[:5]))
