"""Write the Grafana alert rules and the chart's copies from their sources in monitoring/."""

import re
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "# Made from monitoring/rules.yaml by scripts/render_monitoring.py.\n"
DATASOURCE_UID = "prometheus"
# In Prometheus every series that a rule returns is an alert, whatever its value.
ANY_VALUE = "is_number($A) || is_nan($A) || is_inf($A)"

Rule = dict[str, Any]


def standalone(expression: str, records: dict[str, str]) -> str:
    """Write out the recording rules that it uses, which the Prometheus behind Grafana may not have."""
    written_out = re.sub(r"tfwatch:\w+", lambda name: f"({records[name[0]]})", expression)
    return " ".join(written_out.split())


def grafana_rule(rule: Rule, expression: str) -> Rule:
    name = rule["alert"]
    return {
        "uid": re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower(),
        "title": name,
        "condition": "B",
        "data": [
            {
                "refId": "A",
                "datasourceUid": DATASOURCE_UID,
                "relativeTimeRange": {"from": 600, "to": 0},
                "model": {"refId": "A", "expr": expression, "instant": True, "range": False},
            },
            {
                "refId": "B",
                "datasourceUid": "__expr__",
                "relativeTimeRange": {"from": 0, "to": 0},
                "model": {"refId": "B", "type": "math", "expression": ANY_VALUE},
            },
        ],
        "for": rule.get("for", "0s"),
        "noDataState": "OK",
        # One rule is enough to report that Prometheus cannot be reached.
        "execErrState": "Error" if name == "TfwatchAbsent" else "KeepLast",
        "labels": rule["labels"],
        "annotations": rule["annotations"],
    }


def grafana_group(group: dict[str, Any]) -> dict[str, Any]:
    records: dict[str, str] = {}
    rules = []
    for rule in group["rules"]:
        expression = standalone(rule["expr"], records)
        if "record" in rule:
            records[rule["record"]] = expression
        else:
            rules.append(grafana_rule(rule, expression))
    return {"orgId": 1, "name": group["name"], "folder": "tfwatch", "interval": "1m", "rules": rules}


def render() -> dict[Path, str]:
    rules = (ROOT / "monitoring/rules.yaml").read_text()
    grafana = {"apiVersion": 1, "groups": [grafana_group(group) for group in yaml.safe_load(rules)["groups"]]}
    return {
        ROOT / "monitoring/grafana/alerts.yaml": NOTICE + yaml.safe_dump(grafana, sort_keys=False, width=100),
        ROOT / "helm/files/rules.yaml": NOTICE + rules[rules.index("groups:") :],
        ROOT / "helm/files/dashboard.json": (ROOT / "monitoring/grafana/dashboard.json").read_text(),
    }


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text)
