"""Running `ffsndctl doctor`, and reading its findings."""

import json
import re


class Report:
    """What doctor found. Whatever is wrong must come with advice, and a fault with status 1."""

    def __init__(self, run, *options):
        result = run("doctor", "--json", *options, status=None)
        print(result.stdout, result.stderr)
        self.findings = json.loads(result.stdout)["findings"]
        self.faults = {each["check"] for each in self.findings if each["verdict"] == "fault"}
        assert result.returncode == bool(self.faults)
        assert all(each["advice"] for each in self.findings
                   if each["verdict"] in ("warning", "fault"))

    def find(self, check, verdict, text=""):
        found = [each for each in self.findings if text in each["message"]
                 and (each["check"], each["verdict"]) == (check, verdict)]
        assert found, f"no {verdict} of {check} says {text!r}"
        return found[0]


def advised_command(finding):
    """The last command that the advice quotes, as a line for a shell."""
    return re.findall(r"(?:^| )'(.+?)'(?=[ ,.]|$)", finding["advice"])[-1]
