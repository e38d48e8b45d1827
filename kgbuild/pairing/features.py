"""The eight features of Marcheggiani and Titov (2016), §5.2."""

from zlib import crc32

from kgbuild.pairing.paths import Paths

MAX_WORDS_BETWEEN = 12
CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})


def pair_features(paths: Paths, first: int, second: int) -> list[str]:
    """The features of two mentions, by index. None holds a space."""
    sentence, one, other = paths.sentence, paths.mentions[first], paths.mentions[second]
    route = paths.route(first, second)
    between = sentence[min(one.end, other.end) : max(one.start, other.start)][-MAX_WORDS_BETWEEN:]
    on_path = sorted({*route.words, *route.markers})
    features = [
        *(f"BOW:{token.text.lower()}" for token in between if token.upos != "PUNCT"),
        f"E1:{one.text(sentence)}",
        f"E2:{other.text(sentence)}",
        *(f"Trigger:{paths.lemma(word)}" for word in route.words if sentence[word].upos in CONTENT),
        "PoS:" + "_".join(token.xpos for token in between),
        f"PairType:{one.type}_{other.type}",
        f"E1Type:{one.type}",
        f"E2Type:{other.type}",
        "Path:" + "_".join(sentence[word].text.lower() for word in on_path),
    ]
    return list(dict.fromkeys(feature.replace(" ", "_") for feature in features))


def hashed(features: list[str]) -> bytes:
    return b"".join(crc32(feature.encode()).to_bytes(4, "little") for feature in features)
