"""Every metric that Whyso has. No label holds an id, and nothing is recorded event by event."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from prometheus_client import Counter, Histogram, Metric, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily

disable_created_metrics()  # type: ignore[no-untyped-call]

# Counted by the process that does the work.

REQUEST_SECONDS = Histogram(
    "whyso_request_seconds",
    "How long a request took to answer.",
    ["route"],
    buckets=[0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30],
)
REQUESTS = Counter("whyso_requests_total", "Requests by the status of their answer.", ["route", "status"])
RECEIVED = Counter(
    "whyso_received_events_total", "Events sent over HTTP: accepted, rejected or ignored.", ["outcome"]
)
EVENTS = Counter(
    "whyso_events_total", "Events read from the log: applied, duplicate or dead.", ["topic", "outcome"]
)
VISIBLE_SECONDS = Histogram(
    "whyso_visible_seconds",
    "The time from the log taking a record to its events showing in reads.",
    ["topic"],
    buckets=[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600],
)
CLICKS = Counter("whyso_clicks_total", "Clicks that joined a trail.")
UNKNOWN_CLICKS = Counter("whyso_unknown_item_clicks_total", "Clicks on an id that is not in the catalogue.")
RECOMMENDED_CLICKS = Counter(
    "whyso_recommended_clicks_total", "Clicks that carried a true recommendation_id."
)
ANSWERS = Counter(
    "whyso_answers_total",
    "Answers by where their items came from: activation, mixed, fallback, given, or empty.",
    ["source"],
)
ITEMS_SERVED = Counter(
    "whyso_served_items_total", "Items in answers, by whether they had a pro or a con.", ["compared"]
)
ERRORS_LOGGED = Counter("whyso_logged_errors_total", "Log lines of level error.")


# Read from the log and Redis by the collector at each scrape, so they move while the workers are dead.

_Labels = TypeVar("_Labels", bound=tuple[str, ...])


class ScrapedGauge(NamedTuple):
    name: str
    documentation: str
    labels: tuple[str, ...] = ()

    def family(self, values: Mapping[_Labels, float]) -> Metric:
        family = GaugeMetricFamily(self.name, self.documentation, labels=self.labels)
        for labels, value in values.items():
            family.add_metric(labels, float(value))
        return family


REACHABLE = ScrapedGauge("whyso_reachable", "Whether redis and the log answer: 1 or 0.", ("dependency",))
LAG = ScrapedGauge("whyso_lag_records", "Records that have yet to take effect.", ("topic", "partition"))
CHECKPOINT = ScrapedGauge("whyso_checkpoint_offset", "The next record to apply.", ("topic", "partition"))
OLDEST_WAITING = ScrapedGauge(
    "whyso_oldest_waiting_seconds", "The age of the oldest waiting record, or 0.", ("topic",)
)
UNLEARNED_BATCHES = ScrapedGauge(
    "whyso_unlearned_batches", "Batches of clicks not yet counted into learned links."
)
DEAD_LETTERS = ScrapedGauge("whyso_dead_letters", "The dead letters that are kept.")
PLACEMENT = ScrapedGauge(
    "whyso_placement_last_30_days",
    "A placement's impressions, clicks, orders or revenue.",
    ("placement", "figure"),
)
ARM = ScrapedGauge(
    "whyso_experiment", "A figure of the latest experiment's report.", ("experiment", "arm", "figure")
)
SOURCE_PROBLEM = ScrapedGauge(
    "whyso_source_problem", "Whether a store's webhooks are silent or refused: 1 or 0.", ("source",)
)
LAST_DELIVERY = ScrapedGauge(
    "whyso_source_delivery_timestamp_seconds", "When a store's last signed webhook came, or 0.", ("source",)
)
REVIEWS = ScrapedGauge("whyso_reviews", "Live reviews.")
REDIS_REPLICAS = ScrapedGauge("whyso_redis_replicas", "Under Sentinel, the replicas that follow the primary.")
REDIS_MEMORY = ScrapedGauge("whyso_redis_memory_bytes", "The memory that Redis uses.")
REDIS_MAX_MEMORY = ScrapedGauge("whyso_redis_max_memory_bytes", "The memory that Redis may use, if it says.")

# Read from the disks by the backup service at each scrape.

BACKUP_TIME = ScrapedGauge("whyso_backup_timestamp_seconds", "When the latest scheduled backup began, or 0.")
BACKUP_INTERVAL = ScrapedGauge("whyso_backup_interval_seconds", "The time between scheduled backups.")
DISK_FREE = ScrapedGauge("whyso_disk_free_bytes", "The free space for the data or the backups.", ("disk",))
DISK_SIZE = ScrapedGauge("whyso_disk_size_bytes", "The used and the free space together.", ("disk",))
