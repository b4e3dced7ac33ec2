"""Given the right plan, nothing of ours gets in its way. The goals are model-written."""

from dataclasses import dataclass, field

from tests.support.helpers import run

FILES = {
    "spending.csv": "date,category,amount\n2026-03-03,food,12.50\n"
    "2026-03-09,travel,40\n2026-04-11,food,7.25\n",
    "people.csv": "name,city,age\nIda,Porto,34\nJon,Leeds,51\nMei,Porto,28\n",
    "guests.txt": "Wyn\nAda\nBo\nAda\n",
    "came.txt": "Bo\nWyn\n",
    "server.log": "INFO up\nERROR disk full\nINFO idle\nERROR no route\n",
    "lease.txt": "The rent is 900 a month.\nThe door code is 4471.\n",
    "a.jpg": "a",
    "b.jpg": "b",
    "old.bak": "x",
}


@dataclass(frozen=True)
class Case:
    goal: str
    plan: str
    changes: dict = field(default_factory=dict)
    """What each file holds afterwards, or None if it is gone. Every other is as it was."""
    replies: tuple = ()
    """To whatever the model is asked after its plan."""
    told: str = ""
    first: tuple = ()
    """To what it is asked before the plan, where the goal names no text file."""


CASES = [
    Case(
        "can u tot up what i blew on food in spending.csv and stick it in food.txt",
        'all = read_file("spending.csv")\nfood = filter_rows(all, "category", "==", "food")\n'
        'sum = total(food, "amount")\nwrite_file("food.txt", sum)',
        {"food.txt": "19.75"},
        told="food.txt now holds “19.75”",
    ),
    Case(
        "guests.txt is a mess, a to z pls and everyone just the once",
        'all = read_file("guests.txt")\nonce = unique_lines(all)\nordered = sort_lines(once, "ascending")\n'
        'write_file("guests.txt", ordered)',
        {"guests.txt": "Ada\nBo\nWyn\n"},
        told="guests.txt now holds 3 lines, starting “Ada / Bo / Wyn”",
    ),
    Case(
        "Zoë's coming too, pop her on guests.txt",
        'append_file("guests.txt", "Zoë")',
        {"guests.txt": "Wyn\nAda\nBo\nAda\nZoë\n"},
        told="guests.txt now ends with “Zoë”",
    ),
    Case(
        "who from guests.txt never showed up? came.txt has the ones that did. noshow.txt thanks",
        'all = read_file("guests.txt")\ncame = read_file("came.txt")\nrest = missing_lines(all, came)\n'
        'write_file("noshow.txt", rest)',
        {"noshow.txt": "Ada\nAda\n"},
    ),
    Case(
        "chuck the photos in a folder called pics and bin the bak file",
        'move_file("*.jpg", "pics/")\ndelete_file("*.bak")',
        {"a.jpg": None, "b.jpg": None, "pics/a.jpg": "a", "pics/b.jpg": "b", "old.bak": None},
        told="Deleted old.bak",
        first=("left to the planner: other()",),
    ),
    Case(
        "how many errors in server.log",
        'log = read_file("server.log")\nbad = keep_lines(log, "ERROR")\nn = count_lines(bad)\nanswer(n)',
        told="\n\n2\n\n",
    ),
    Case(
        "whos the oldest in people.csv? just the name, into oldest.txt",
        'all = read_file("people.csv")\ntop = highest_rows(all, "age", 1)\nwho = get_columns(top, ["name"])\n'
        'write_file("oldest.txt", who)',
        {"oldest.txt": "Jon\n"},
    ),
    Case(
        "i need people.csv as json for the website, people.json. hands off spending.csv",
        'all = read_file("people.csv")\nrecords = to_json(all)\nwrite_file("people.json", records)',
        {"people.json": '"name": "Mei"'},
        replies=("yes",),
    ),
    Case(
        "rent went up, its 950 now not 900. keep the old lease.txt as lease.old and then fix lease.txt",
        'copy_file("lease.txt", "lease.old")\nold = read_file("lease.txt")\n'
        'new = replace_text(old, "900", "950")\nwrite_file("lease.txt", new)',
        {"lease.old": FILES["lease.txt"], "lease.txt": FILES["lease.txt"].replace("900", "950")},
        replies=("no",),
    ),
    Case(
        "dig the door code out of lease.txt, i want it in code.txt",
        'lease = read_file("lease.txt")\ncode = ask_model(lease, "What is the door code?")\n'
        'write_file("code.txt", code)',
        {"code.txt": "4471"},
        replies=("The door code is 4471.",),
    ),
    Case(
        "me and sam go halves on everything in spending.csv, whats my share -> share.txt",
        'all = read_file("spending.csv")\nsum = total(all, "amount")\nhalf = calculator(f"{sum} / 2")\n'
        'write_file("share.txt", half)',
        {"share.txt": "29.875"},
    ),
    Case(
        "typical age per city from people.csv in ages.csv",
        'all = read_file("people.csv")\nages = average_per(all, "city", "age")\nwrite_file("ages.csv", ages)',
        {"ages.csv": "city,age\nPorto,31\nLeeds,51\n"},
    ),
    Case(
        "just gimme the march rows of spending.csv, dearest first, in march.csv",
        'all = read_file("spending.csv")\nmarch = filter_rows(all, "date", "contains", "March")\n'
        'ordered = sort_rows(march, "amount", "descending")\nwrite_file("march.csv", ordered)',
        {"march.csv": "date,category,amount\n2026-03-09,travel,40\n2026-03-03,food,12.50\n"},
    ),
    Case(
        "schreib mal die letzten zwei Zeilen von server.log in Großbuchstaben nach ende.txt",
        'log = read_file("server.log")\nend = last_lines(log, 2)\nloud = change_case(end, "upper")\n'
        'write_file("ende.txt", loud)',
        {"ende.txt": "INFO IDLE\nERROR NO ROUTE\n"},
    ),
    Case(
        "oye, cuánta gente de people.csv vive en Porto? apúntalo en cuantos.txt",
        'all = read_file("people.csv")\nhere = filter_rows(all, "city", "==", "Porto")\n'
        'n = count_rows(here)\nwrite_file("cuantos.txt", n)',
        {"cuantos.txt": "2"},
    ),
]


async def pursue_all(mind, tmp_path, script):
    """One mind and one worker serve every case, each in a folder of its own."""
    for number, case in enumerate(CASES):
        (folder := tmp_path / f"case {number}").mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text, "utf-8")
        script(*case.first, case.plan, *case.replies)
        turn = await run(mind, "goal", text=case.goal, folder=str(folder), allow="*")
        assert turn["status"] == "done", (case.goal, turn["reason"])
        assert "replan" not in [ruling["verdict"] for ruling in turn["rulings"]], case.goal
        assert case.told in turn["answer"]
        after = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.*")}
        expected = {name: text for name, text in (FILES | case.changes).items() if text is not None}
        if "people.json" in expected:
            assert expected.pop("people.json") in after.pop("people.json")
        assert after == expected, case.goal


async def test_every_right_plan_ends_done_under_the_local_grammar(mind, encoders, engine, tmp_path):
    await pursue_all(mind, tmp_path, engine.says)


async def test_every_right_plan_ends_done_on_a_server(mind, scripted, tmp_path):
    await pursue_all(mind, tmp_path, lambda *replies: scripted.script.extend(replies))
    assert len(scripted.requests) == sum(1 + len(case.first) + len(case.replies) for case in CASES)
