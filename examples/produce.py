"""Writes two hotels, a review and a click straight to Whyso's topics.

WHYSO_KAFKA_SERVERS=localhost:9092 python examples/produce.py
whyso recommend ann
"""

import json
import os
import time
import uuid

from kafka import KafkaProducer

PREFIX = os.environ.get("WHYSO_KAFKA_PREFIX", "whyso.")

# kafka-python partitions as Java does. With librdkafka, set partitioner=murmur2_random.
producer = KafkaProducer(
    bootstrap_servers=os.environ.get("WHYSO_KAFKA_SERVERS", "127.0.0.1:9092"),
    acks="all",
    enable_idempotence=True,
)


def send(topic: str, key: str, event: dict[str, object]) -> None:
    """Events with one key stay in order. `get` raises unless the broker has the record."""
    producer.send(PREFIX + topic, key=key.encode(), value=json.dumps(event).encode()).get()


send("items", "quay", {"event": "item", "id": "quay", "label": "Quay Hotel", "city": "Dublin"})
send("items", "harbour", {"event": "item", "id": "harbour", "label": "Harbour House", "city": "Dublin"})
send(
    "reviews",
    "r1",
    {"event": "review", "review_id": "r1", "item_id": "harbour", "text": "The breakfast was excellent."},
)
# With an id, a click counts once however often it is sent.
click = {
    "event": "click",
    "id": str(uuid.uuid4()),
    "user_id": "ann",
    "item_id": "quay",
    "timestamp": time.time(),
}
send("clicks", "ann", click)
producer.close()
