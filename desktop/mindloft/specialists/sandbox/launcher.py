"""Runs inside bubblewrap: takes on the limits, then runs the code on standard input, as a prompt would."""

import ast
import linecache
import resource
import sys
import traceback

_NAME = "main.py"


def main() -> int:
    memory = int(sys.argv.pop())
    for kind, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CORE, 0), (resource.RLIMIT_NOFILE, 64)):
        resource.setrlimit(kind, (most, most))
    source = sys.stdin.read()
    linecache.cache[_NAME] = (len(source), None, source.splitlines(keepends=True), _NAME)
    module = sys.modules["__main__"] = type(sys)("__main__")
    try:
        tree = ast.parse(source, _NAME)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, _NAME, "exec"), vars(module))
        if isinstance(last, ast.Expr):
            sys.displayhook(eval(compile(ast.Expression(last.value), _NAME, "eval"), vars(module)))
    except Exception as error:  # noqa: BLE001 - whatever the code raises is its result
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == _NAME]
        sys.stderr.writelines([*traceback.format_list(frames[-4:]), *traceback.format_exception_only(error)])
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
