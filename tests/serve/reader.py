"""Runs each line of JSON on standard input as Python, and answers with the value of its last statement."""

import ast
import json
import sys


def answer(code, names):
    *statements, last = ast.parse(code).body
    try:
        exec(compile(ast.Module(statements, []), "<request>", "exec"), names)
        return {"value": eval(compile(ast.Expression(last.value), "<request>", "eval"), names)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    names = {}
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line), names), default=str), flush=True)
