"""Prints the id of each test case in a module, for CTest.

Usage: list_cases.py MODULE
"""

import importlib
import sys
import unittest


def ids_in(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from ids_in(test)
        else:
            yield test.id()


if __name__ == "__main__":
    module = importlib.import_module(sys.argv[1])
    print("\n".join(ids_in(unittest.defaultTestLoader.loadTestsFromModule(module))))
