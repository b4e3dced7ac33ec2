import re

from hypothesis import given
from hypothesis import strategies as st

from mindloft.teams.hierarchy import wording
from mindloft.teams.hierarchy.planning import Outline, seat

PARTS = ["north", "files 1-5", 'the "old" (mill)', "Süd"]


@st.composite
def plans(draw):
    size = draw(st.integers(1, 8))
    outlines = []
    for members in draw(st.sampled_from(list(wording.splits(size)))):
        counts = wording.part_counts(members, len(PARTS))
        parts = draw(st.lists(st.sampled_from(PARTS), min_size=counts[0], max_size=counts[-1]))
        outlines.append(Outline("Brave Scouts", members, parts))
    return size, outlines


@given(plans())
def test_a_plan_fits_its_grammar_reads_back_and_seats_everyone_once(plan):
    size, outlines = plan
    written, names = wording.write_plan(outlines), [f"member {number}" for number in range(size)]
    assert re.fullmatch(wording.plan_pattern(size, PARTS, with_fault=False), written)
    assert wording.read_plan(written, size, PARTS).outlines == outlines
    groups = seat(outlines, names, {names[-1]: "north"})
    assert sorted(name for group in groups for name in group.members) == names
    assert all(set(group.aims.values()) <= set(group.parts) for group in groups)


@given(st.text(alphabet='group("send)[], 12\n-Ada', max_size=60))
def test_other_text_is_no_plan(text):
    assert wording.read_plan(text, 2, PARTS) is None
    assert wording.read_aims(text, ["Ada"], PARTS) is None


def test_a_plan_must_seat_the_team_and_keep_to_the_map():
    for written in (
        'group("A", 3, ["north"])',
        'group("A", 2, ["moon"])',
        'group("A", 2, [])',
        'group("A", "x")',
    ):
        assert wording.read_plan(written, 2, PARTS) is None


def test_one_who_does_well_stays_in_its_part():
    outlines = [Outline("First", 1, ["east"]), Outline("Second", 1, ["north", "west"])]
    first, second = seat(outlines, ["Ada", "Bo"], {"Ada": "north"})
    assert (first.members, first.aims, second.members, second.aims) == (["Bo"], {}, ["Ada"], {"Ada": "north"})
