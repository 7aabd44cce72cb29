"""Each alert, evaluated by promtool on series of one value a minute."""

import re
import subprocess

import pytest
import yaml

from tests.deploy.clone import ROOT, SERVICES
from tests.deploy.programs import program

RULES = ROOT / "deploy/prometheus/alerts.yml"
CLICKS = '{topic="clicks",partition="0"}'
READS = 'route="/v1/recommendations"'
SHOPIFY = 'whyso_source_problem{source="shopify"}'
FREE = 'whyso_disk_free_bytes{disk="data"}'


def up(service):
    return f'up{{job="whyso",service="{service}"}}'


HEALTHY = {
    **{up(service): "1x60" for service in (*SERVICES, "backup")},
    'whyso_reachable{dependency="log"}': "1x60",
    f"whyso_lag_records{CLICKS}": "3x60",
    f"whyso_checkpoint_offset{CLICKS}": "0+100x60",
    'whyso_oldest_waiting_seconds{topic="clicks"}': "0.1x60",
    "whyso_unlearned_batches": "5x60",
    "whyso_dead_letters": "0x60",
    "whyso_redis_memory_bytes": "50x60",
    "whyso_redis_max_memory_bytes": "100x60",
    f'whyso_requests_total{{{READS},status="200"}}': "0+100x60",
    f'whyso_requests_total{{{READS},status="503"}}': "0+1x60",
    f'whyso_request_seconds_bucket{{{READS},le="0.1"}}': "0+100x60",
    f'whyso_request_seconds_bucket{{{READS},le="1"}}': "0+100x60",
    f'whyso_request_seconds_bucket{{{READS},le="+Inf"}}': "0+100x60",
    "whyso_backup_timestamp_seconds": "0x29 1800x30",
    "whyso_backup_interval_seconds": "1800x60",
    FREE: "50x60",
    'whyso_disk_size_bytes{disk="data"}': "100x60",
    SHOPIFY: "0x60",
    "whyso_clicks_total": "0+100x60",
    "whyso_unknown_item_clicks_total": "0+1x60",
}

# What differs from a healthy hour, and the alerts that fire at its end.
CASES = {
    "a healthy pipeline": ({}, []),
    "an idle night, then a record": (
        {f"whyso_lag_records{CLICKS}": "0x58 1 1", f"whyso_checkpoint_offset{CLICKS}": "7x60"},
        [],
    ),
    "one replica of two is down": ({'up{job="whyso",service="explain",instance="b"}': "0x60"}, []),
    "a managed Redis that names no limit": ({"whyso_redis_max_memory_bytes": "_x60"}, []),
    "a service that does not answer": ({up("explain"): "1x50 0x9"}, ["ServiceDown"]),
    "a dead worker that has left DNS": (
        {
            up("clicks"): "1x45 stale",
            f"whyso_checkpoint_offset{CLICKS}": "0+100x45 4500x14",
            'whyso_oldest_waiting_seconds{topic="clicks"}': "0x45 60+60x14",
        },
        ["ServiceDown", "WorkerStuck", "Lagging"],
    ),
    "a live worker that is stuck": ({f"whyso_checkpoint_offset{CLICKS}": "0+100x55 5500x4"}, ["WorkerStuck"]),
    "a slow worker": ({'whyso_oldest_waiting_seconds{topic="clicks"}': "300x60"}, ["Lagging"]),
    "Kafka is down": ({'whyso_reachable{dependency="log"}': "1x55 0x4"}, ["DependencyUnreachable"]),
    "links are not learned": ({"whyso_unlearned_batches": "0+100x60"}, ["LearningBehind"]),
    "a dead letter": ({"whyso_dead_letters": "0x59 1"}, ["DeadLetters"]),
    "Redis fills": ({"whyso_redis_memory_bytes": "70x60"}, ["RedisFilling"]),
    "Redis is suddenly full": ({"whyso_redis_memory_bytes": "50x55 76x4"}, ["RedisFull"]),
    "Redis has a replica": ({"whyso_redis_replicas": "1x60"}, []),
    "its replica is gone": ({"whyso_redis_replicas": "1x45 0x14"}, ["ReplicaMissing"]),
    "a backup is due and takes a while": ({"whyso_backup_timestamp_seconds": "0x60"}, []),
    "backups fail": (
        {"whyso_backup_timestamp_seconds": "0x60", "whyso_backup_interval_seconds": "600x60"},
        ["BackupOld"],
    ),
    "the backup service is gone": ({up("backup"): "1x45 stale"}, ["ServiceDown"]),
    "a disk fills": ({FREE: "15x60"}, ["DiskFilling"]),
    "a disk is suddenly full": ({FREE: "50x55 1x4"}, ["DiskFull"]),
    "reads fail": ({f'whyso_requests_total{{{READS},status="503"}}': "0+20x60"}, ["RequestsFailing"]),
    "reads are slow": ({f'whyso_request_seconds_bucket{{{READS},le="0.1"}}': "0+50x60"}, ["AnswersSlow"]),
    "a webhook is silent": ({SHOPIFY: "0x20 1x39"}, ["WebhooksFailing"]),
    "one delivery had a wrong signature": ({SHOPIFY: "0x50 1x9"}, []),
    "ids have drifted": ({"whyso_unknown_item_clicks_total": "0+50x60"}, ["UnknownItems"]),
}


@pytest.mark.parametrize("case", CASES)
def test_exactly_the_right_alerts_fire(case, tmp_path):
    changes, alerts = CASES[case]
    firing = {
        "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "60m",
        "exp_samples": [{"labels": f'{{alertname="Whyso{name}"}}', "value": 1} for name in alerts],
    }
    series = [{"series": name, "values": values} for name, values in (HEALTHY | changes).items()]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": [test]}))
    command = [program("promtool"), "test", "rules", tmp_path / "test.yml"]
    tested = subprocess.run(command, capture_output=True, text=True)
    assert tested.returncode == 0, tested.stdout + tested.stderr


def test_every_alert_has_a_case_and_says_what_to_do():
    alerts = set(re.findall(r"alert: (\w+)", RULES.read_text()))
    assert alerts == {f"Whyso{name}" for _, names in CASES.values() for name in names}
    assert alerts == set(re.findall(r"^\| `(Whyso\w+)`", (ROOT / "docs/operations.md").read_text(), re.M))
