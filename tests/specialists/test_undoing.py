from tests.support.tools import undo, use


async def test_a_change_to_the_list_can_be_taken_back(mind):
    async def tasks():
        return {(item.text, item.done) for item in (await use(mind, "list_todos")).widgets[0].items}

    await use(mind, "add_todo", ["Milk", "Éclairs"])
    await use(mind, "complete_todo", "milk")
    before = await tasks()
    assert not (await use(mind, "add_todo", ["éclairs"])).undo
    for tool, *values in (
        ("add_todo", ["milk", "Éclairs", "Oat milk"]),
        ("complete_todo", "eclair"),
        ("complete_todo", "milk", False),
        ("remove_todo", "milk"),
    ):
        changed = await use(mind, tool, *values)
        assert await tasks() != before
        await undo(mind, changed)
        assert await tasks() == before


async def test_a_change_to_files_can_be_taken_back(mind, granted):
    def files():
        return {path: path.read_text() for path in granted.rglob("*.txt")}

    for name in ("a", "b"):
        (granted / f"{name}.txt").write_text(name)
    before = files()
    for tool, *values in (
        ("append_file", "a.txt", "more"),
        ("delete_file", "a.txt"),
        ("copy_file", "a.txt", "c.txt"),
        ("move_file", "*.txt", "old/"),
    ):
        changed = await use(mind, tool, *values)
        assert files() != before
        await undo(mind, changed)
        assert files() == before
