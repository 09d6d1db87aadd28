"""What happens to a student's scores before they are decoded, in the workflow and in `Parser` alike."""

from collections.abc import Mapping, Sequence

from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.student import Student
from deltaparse.methods.student.given_tags import with_given_tags
from deltaparse.methods.student.sureness import calibrated
from deltaparse.systems import System, Term
from deltaparse.treebank.text import Text


def sole_student(system: System, scorers: Mapping[str, Scorer]) -> str | None:
    """The name of the system's scorer, if that is a student and the system adds nothing to it."""
    if system.prior or system.distance:
        return None
    for name, scorer in scorers.items():
        if isinstance(scorer, Student) and system.scores == (Term(scorer=name),):
            return name
    return None


def weighed(texts: Sequence[Text], scores: Sequence[Scores], habits: Habits, *, retag: bool = False) -> list[Scores]:
    """Scores that are as sure as the student should be, and that heed any tags which were given."""
    tagged = []
    for text, own in zip(texts, scores, strict=True):
        takes_own_tags = retag or text.tags is None
        tagged.append(text.retagged(own.tags or ()) if takes_own_tags else text)
    honest = [calibrated(text, own) for text, own in zip(tagged, scores, strict=True)]
    return with_given_tags(tagged, honest, habits)
