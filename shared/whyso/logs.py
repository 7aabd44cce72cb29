"""Where a process's log lines go."""

import logging


def start_logging(service: str) -> None:
    logging.basicConfig(level=logging.WARNING, format=f"%(asctime)s {service} %(levelname)s %(message)s")
    for package in (
        "whyso",
        "whyso_collector",
        "whyso_reviews",
        "whyso_clicks",
        "whyso_explain",
        "whyso_cli",
    ):
        logging.getLogger(package).setLevel(logging.INFO)
