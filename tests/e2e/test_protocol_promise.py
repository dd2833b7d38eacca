"""A program written against a release keeps working: `describe` may only grow.

After adding to the protocol, run this file with Python to take the additions into the snapshot.
"""

import json
import tempfile
from pathlib import Path

from harness import Daemon

SNAPSHOT = Path(__file__).parent / "snapshots/protocol.txt"


def facts_of_params(subject, params):
    for name, param in params.items():
        for key, value in param.items():
            if key == "params":
                yield from facts_of_params(f"{subject} {name}", value)
            elif key == "choices":
                yield from (f"{subject} {name} takes {choice}" for choice in value)
        traits = {key: param[key] for key in ("required", "min", "max", "default") if key in param}
        yield f"{subject} {name}: {param['type']} {json.dumps(traits)}"


def facts(description):
    for name, method in description["methods"].items():
        yield f"method {name}: operator {method['operator']}, batch {method['batch']}"
        yield from facts_of_params(f"method {name}", method["params"])
        for field, about in method["results"].items():
            yield f"method {name} gives {field}: {about['type']}"
    for kind in ("event", "record"):
        for name, event in description[kind + "s"].items():
            for field, about in event["fields"].items():
                yield f"{kind} {name} has {field}: {about['type']}"


def breaks(promised, description):
    now = set(facts(description))
    methods = {fact.split()[1].rstrip(":") for fact in promised if fact.startswith("method")}
    demands = {fact for fact in now - promised
               if '"required": true' in fact and fact.split()[1] in methods}
    return (promised - now) | demands


def test_nothing_promised_is_gone_or_changed(client):
    assert not breaks(set(SNAPSHOT.read_text().splitlines()), client.call("describe"))


def test_the_check_allows_additions_and_nothing_else(client):
    description = client.call("describe")
    promised = set(facts(description))
    params = description["methods"]["voice.play"]["params"]
    params["colour"] = {"type": "string", "required": False}
    assert not breaks(promised, description)
    params["colour"]["required"] = True
    params["gain"]["max"] = 8
    del description["events"]["overflow"]
    assert len(breaks(promised, description)) == 3


def test_status_has_the_fields_that_are_described(client):
    description = client.call("describe")
    status = client.call("status")
    assert status.keys() == description["methods"]["status"]["results"].keys()
    samples = {"output": status["output"], "reverb": status["reverb"][0], "stats": status["stats"],
               "client": status["clients"][0], "files": status["files"]}
    for record, sample in samples.items():
        assert sample.keys() == description["records"][record]["fields"].keys()
    assert status["music"][0].keys() == description["methods"]["music.status"]["results"].keys()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder), output="none")
        daemon.start()
        kept = {*SNAPSHOT.read_text().splitlines(), *facts(daemon.connect().call("describe"))}
        SNAPSHOT.write_text("".join(fact + "\n" for fact in sorted(kept)))
        daemon.stop()
