"""Pages of the explorer, made from sentences that are hard to draw."""

import random

from browsing import explored
from helpers import conllu

ARABIC = "قرأ/VERB/0 الولد/NOUN/1 كتابا/NOUN/1"
ODD = 'a&b/NOUN/2 <i>/VERB/0 --"/NOUN/2 50%/NUM/3'
GERMAN = """# sent_id = weg-1
# text = Er geht zur Tür, ungesehen.
1\tEr\t_\tPRON\t_\t_\t2\tnsubj:pass\t_\t_
2\tgeht\t_\tVERB\t_\t_\t0\troot\t_\t_
3-4\tzur\t_\t_\t_\t_\t_\t_\t_\t_
3\tzu\t_\tADP\t_\t_\t5\tcase\t_\t_
4\tder\t_\tDET\t_\t_\t5\tdet\t_\t_
5\tTür\t_\tNOUN\t_\t_\t2\tobl\t_\tSpaceAfter=No
6\t,\t_\tPUNCT\t_\t_\t7\tpunct\t_\t_
7\tungesehen\t_\tADJ\t_\t_\t2\tadvmod\t_\tSpaceAfter=No
8\t.\t_\tPUNCT\t_\t_\t2\tpunct\t_\t_

"""
OTHERS = conllu(
    "İngiliz/NOUN/2 geldi/VERB/0",
    "sehen/VERB/0 wir/PRON/1",
    "பல்கலைக்கழகங்களில்/NOUN/3 மாணவர்களுக்கு/NOUN/3 வழங்கப்படுகின்றன/VERB/0",
    "قرأ/VERB/0 (/PUNCT/3 الولد/NOUN/1 )/PUNCT/3 " + " ".join(f"كلمة{n}/NOUN/1" for n in range(28)),
)


def awkward_page(folder):
    """Gold trees of many kinds. The long one is random, so its arcs cross."""
    rng = random.Random(0)
    long = " ".join(f"w{n}/{rng.choice(['NOUN', 'VERB', 'DET'])}/{rng.randint(min(n, 1), n)}" for n in range(60))
    text = conllu(ARABIC, long, ODD, "I/PRON/4 do/AUX/4 n’t/PART/4 know/VERB/0", "我们/PRON/2 喜欢/VERB/0 猫/NOUN/2")
    (folder / "gold.conllu").write_text(text.replace("\tdep\t", "\tparataxis\t"))
    return explored(folder, folder / "gold.conllu", "--system", "rules")


def page_of_three_files(folder):
    """In the German sentence, `mine` has one wrong relation, one wrong head and one other subtype."""
    mine = GERMAN.replace("\tobl\t", "\tobj\t").replace("2\tadvmod", "5\tamod").replace("nsubj:pass", "nsubj:x")
    for name, first in (("gold", GERMAN), ("mine", mine), ("same", GERMAN)):
        (folder / name).write_text(OTHERS + first)
    return explored(folder, *(folder / name for name in ("gold", "mine", "same")))
