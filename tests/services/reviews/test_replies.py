import pytest

from whyso.events import Review
from whyso_reviews.text import text_of


def own_words(text):
    return text_of(Review("r", "i", text=text)).parts[0].text.strip()


@pytest.mark.parametrize(
    "reply",
    [
        "We're so glad to hear that you enjoy the scent! It is our best.",
        "Hi Ann, thanks for your honest feedback. Our zips are very sturdy.",
        "Response from the owner: the pool is heated now.",
        "We are sorry you didn't like the texture.",
        "<br>Vielen Dank für Ihre Bewertung! Unser Frühstück ist sehr beliebt.",
        "Merci pour votre avis, nos chambres sont très calmes.",
    ],
)
def test_a_shops_reply_and_all_that_follows_it_are_left_out(reply):
    assert own_words(f"Came on Monday. {reply}") == "Came on Monday."


@pytest.mark.parametrize(
    "text",
    [
        "Thank you for your hospitality. The bed was lovely.",
        "We were sorry to hear that the pool was closed.",
        'They wrote "we apologise for the inconvenience" and did nothing.',
        "Response from the seller was slow.",
        "Seller response: slow. Delivery: fast.",
    ],
)
def test_a_customers_thanks_regrets_and_reports_stay(text):
    assert own_words(text) == text
