"""JUnit XML, which CI services show as a list of tests."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from gameeval._util.text import escape

# What XML 1.0 cannot hold, even escaped, and what would move a terminal's cursor.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    """One test.

    `message` says in a line why it did not pass, `detail` at length. `output` is anything else to tell.
    """

    group: str
    name: str
    outcome: Literal["passed", "failure", "error", "skipped"] = "passed"
    message: str = ""
    detail: str = ""
    output: str = ""


def junit_xml(name: str, suites: Mapping[str, Sequence[Case]]) -> str:
    everything = [case for cases in suites.values() for case in cases]
    root = ElementTree.Element("testsuites", _totals(name, everything))
    for suite_name, cases in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(suite_name, cases))
        for case in cases:
            names = {"classname": _text(case.group), "name": _text(case.name)}
            test = ElementTree.SubElement(suite, "testcase", names)
            if case.outcome != "passed":
                fault = ElementTree.SubElement(test, case.outcome, message=_text(case.message))
                fault.text = _text(case.detail or case.message)
            if case.output:
                ElementTree.SubElement(test, "system-out").text = _text(case.output)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _totals(name: str, cases: Sequence[Case]) -> dict[str, str]:
    counts = Counter(case.outcome for case in cases)
    return {
        "name": _text(name),
        "tests": str(len(cases)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
    }


def _text(text: str) -> str:
    return escape(_NOT_XML, text)
