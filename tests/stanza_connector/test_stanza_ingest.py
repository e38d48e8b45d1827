def test_ingest_with_stanza_finds_facts_and_remembers_the_parser(tiny_models, write, process):
    write({"docs/ada.txt": "Ada Byron was born in London. Ada Byron married William King."})
    environment = {"STANZA_RESOURCES_DIR": str(tiny_models), "HF_HUB_OFFLINE": "1"}
    done = process("ingest", "docs", "--parser", "stanza", env=environment)
    assert done.status == 0, done.err
    assert process("status", "--json", env=environment).json["parser_model"] == str(tiny_models)
    births = process("query", "MATCH (a)-[:PLACE_OF_BIRTH]->(b) RETURN a.name AS who, b.name AS place", "--json").json
    assert births == [{"who": "Ada Byron", "place": "London"}]
