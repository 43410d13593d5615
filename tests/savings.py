"""The ways in which editors save one and the same text."""

from hypothesis import strategies as st


def saving(bom, ending, final):
    return lambda text: bom + (text if final else text.removesuffix("\n")).replace("\n", ending)


BOMS, ENDINGS = st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n", "\r"])
SAVINGS = st.builds(saving, BOMS, ENDINGS, st.booleans())
WITH_FINAL_NEWLINE = st.builds(saving, BOMS, ENDINGS, st.just(True))
