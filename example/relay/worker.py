"""Post claimed deliveries to customers' endpoints."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.request import Request, urlopen


@dataclass
class Delivery:
    url: str
    payload: bytes
    leased_until: datetime


def renew_lease(delivery: Delivery) -> None:
    """Keep other workers from claiming the delivery."""
    delivery.leased_until = datetime.now(UTC) + timedelta(seconds=60)


def deliver(delivery: Delivery) -> int:
    """Post the delivery, and return the endpoint's status code."""
    renew_lease(delivery)
    return post(Request(delivery.url, data=delivery.payload))


def post(request: Request) -> int:
    with urlopen(request, timeout=10) as response:
        return int(response.status)
