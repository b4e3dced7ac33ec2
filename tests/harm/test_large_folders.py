"""A folder with more files than are looked at never passes for one that was read in full."""

from tests.support.helpers import call, refused_call


async def test_a_walk_that_is_cut_short_says_so(mind, granted, monkeypatch):
    monkeypatch.setattr("mindloft.specialists.builtin.places._MOST_WALKED", 3)
    (granted / "old").mkdir()
    for name in ("a.csv", "old/b.csv", "old/c.csv", "old/d.csv"):
        (granted / name).write_text(name)
    assert "there are more" in (await call(mind, "search_files", text="d.csv"))["result"]
    assert "there are more" in await refused_call(mind, "find_files", pattern="**/*.csv")
    assert "there are more" in (await call(mind, "daily_briefing"))["result"]
    assert (await call(mind, "find_files", pattern="*.csv"))["result"] == "a.csv\n"
