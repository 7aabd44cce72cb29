"""How the services reach Kafka."""

from whyso.settings.base import FromEnvironment


class Kafka(FromEnvironment):
    kafka_servers: str = "127.0.0.1:9092"
    """The brokers to start from, separated by commas."""
