"""The sample's claims are true only if the miner reads each of its sentences as it was meant."""

from whyso.events import Review
from whyso.model.domain import load_domain
from whyso.settings import Opinions
from whyso_demo import sample
from whyso_demo.sample.catalogue import catalogue
from whyso_demo.sample.reviews import review_events, sentences
from whyso_reviews.miners import miner_for


def mined(texts):
    def refuse():
        raise AssertionError("the sample must need no encoder")

    reviews = [Review(review_id="r", item_id="i", text=text) for text in texts]
    return miner_for(load_domain(sample.DOMAIN), Opinions(), refuse).mine(reviews)


def test_each_sentence_is_read_as_it_was_meant():
    meant = {text: {topic} for topic, wordings in sentences().items() for text in wordings}
    read = [{(opinion.aspect, opinion.polarity) for opinion in each.opinions} for each in mined(meant)]
    assert dict(zip(meant, read, strict=True)) == meant


def test_the_reviews_need_no_encoder():
    assert all(each.opinions for each in mined(review["text"] for review in review_events(sample.today())))


def test_a_product_is_known_only_for_aspects_of_its_category():
    for each in catalogue().products:
        assert {*each.strengths, *each.weaknesses} <= {*catalogue().categories[each.category].aspects}
