import msgspec
import pytest
from typer.testing import CliRunner

from tests.services.reviews.discovery.shops import FLATS, GERMAN_PHONES, ICE_CREAM, written
from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.domain import load_domain
from whyso.settings import Opinions
from whyso_cli.main import app
from whyso_reviews.discovery import learn
from whyso_reviews.discovery.domain_file import file_of
from whyso_reviews.miners import miner_for

GIVEN = """# Ours
reviewers = "tasters"

[relations.brand]
singular = "is churned by" # not made

[aspects.flavour]
bad = ["bland"]
"""


@pytest.fixture(scope="module")
def folder(reviews, tmp_path_factory):
    out = tmp_path_factory.mktemp("learned")
    learn(reviews, out, None, Opinions())
    return out


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_food_shop_gets_the_aspects_of_food_and_the_links_of_a_shop(folder):
    learned = load_domain(str(folder))
    assert {"taste", "texture", "value"} <= learned.aspects.keys()
    assert not {"food", "desserts", "quality"} & learned.aspects.keys()
    assert learned.relations == load_domain("products").relations


def test_a_site_that_is_no_shop_keeps_the_links_of_category_and_brand(tmp_path):
    learn(written(FLATS), tmp_path, None, Opinions())
    learned, hotels = load_domain(str(tmp_path)), load_domain("hotels")
    assert learned.relations.keys() == {"category", "brand", *hotels.relations}
    assert learned.aspects["location"] == hotels.aspects["location"] and "gym" not in learned.aspects


def test_reviews_in_another_language_give_aspects_and_nothing_for_the_papers_miner(tmp_path):
    learn(written(GERMAN_PHONES), tmp_path, None, Opinions())
    assert {"battery", "screen", "camera"} <= load_domain(str(tmp_path)).aspects.keys()
    assert [path.name for path in tmp_path.iterdir()] == ["domain.toml"]


def test_a_folder_of_release_0_1_opens_with_its_clause_weights_unread(tmp_path):
    (tmp_path / "domain.toml").write_text(file_of("hotels"))
    before = miner_for(load_domain(str(tmp_path)), Opinions())
    (tmp_path / "clause-weights.tsv").write_text("bowed\t-2.5\n")
    assert miner_for(load_domain(str(tmp_path)), Opinions()).fingerprint == before.fingerprint


@pytest.mark.parametrize(("miner", "feature"), [("clauses", "taste"), ("paper", "aftertaste")])
def test_a_folder_of_release_0_2_opens(tmp_path, miner, feature):
    files = {
        "domain.toml": '[aspects.taste]\nlabel = "Taste"\nwords = ["taste", "flavour"]\n',
        "paper/features.toml": "taste = 12\naftertaste = 5\n",
        "paper/clusters.toml": 'taste = ["aftertaste"]\n',
        "paper/patterns.toml": '"FEATURE VBZ JJ" = 9\n',
    }
    (tmp_path / "paper").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    miner = miner_for(load_domain(str(tmp_path)), Opinions(miner=miner))
    (mined,) = miner.mine([Review("r", "i", text=f"The {feature} is awful.")])
    assert [(opinion.aspect, opinion.polarity) for opinion in mined.opinions] == [("taste", "negative")]


@pytest.mark.parametrize("miner", ["clauses", "paper"])
def test_both_miners_read_the_folder(folder, miner):
    miner = miner_for(load_domain(str(folder)), Opinions(miner=miner))
    (mined,) = miner.mine([Review("r", "i", text="The taste is awful.")])
    assert [(opinion.aspect, opinion.polarity) for opinion in mined.opinions] == [("taste", "negative")]


def test_the_papers_miner_maps_a_feature_that_never_stands_beside_a_seed_word(tmp_path):
    sentences = [
        "The courier was very slow.",
        "The courier was quick.",
        "The courier was late.",
        *ICE_CREAM[:4],
    ]
    assert "courier" in learn(written(sentences), tmp_path, "products", Opinions()).paper.clusters["delivery"]


def test_the_same_reviews_in_any_order_give_the_same_folder(reviews, folder, tmp_path):
    learn(reversed(reviews), tmp_path, None, Opinions())
    assert contents(tmp_path) == contents(folder)


def test_a_given_domain_is_kept_and_what_it_lacks_is_suggested(reviews, tmp_path):
    (tmp_path / "ours.toml").write_text(GIVEN)
    learned = learn(reviews, tmp_path / "out", str(tmp_path / "ours.toml"), Opinions())
    assert (tmp_path / "out/domain.toml").read_text() == GIVEN
    assert "Value for money" in learned.found.suggested and "Taste" not in learned.found.suggested
    assert (tmp_path / "out/paper/patterns.toml").exists()


def test_a_given_domain_without_aspects_has_them_discovered(reviews, tmp_path):
    (tmp_path / "ours.toml").write_text(GIVEN.partition("[aspects")[0])
    learn(reviews, tmp_path / "out", str(tmp_path / "ours.toml"), Opinions())
    domain = load_domain(str(tmp_path / "out"))
    assert "taste" in domain.aspects and list(domain.relations) == ["brand"]
    assert domain.relations["brand"].singular == "is churned by"


def test_a_folder_with_anything_in_it_is_never_written_over(reviews, folder):
    before = contents(folder)
    with pytest.raises(InvalidError, match="already exists"):
        learn(reviews, folder, None, Opinions())
    assert contents(folder) == before


def test_too_few_different_reviews_are_refused(reviews, tmp_path):
    with pytest.raises(InvalidError, match=r"at least 20 .* has 10 among its 100"):
        learn(reviews[:10] * 10, tmp_path / "out", None, Opinions())
    assert not (tmp_path / "out").exists()


def test_reviews_that_judge_nothing_are_refused_and_leave_no_folder(tmp_path):
    reviews = [Review(str(n), "i", text=f"Number {n}") for n in range(30)]
    with pytest.raises(InvalidError, match="too few of the reviews judge"):
        learn(reviews, tmp_path / "out", None, Opinions())
    assert not (tmp_path / "out").exists()


def test_the_command_prints_what_it_found_and_the_next_step(reviews, tmp_path):
    file = tmp_path / "reviews.jsonl"
    file.write_bytes(msgspec.json.Encoder().encode_lines(reviews))
    result = CliRunner().invoke(app, ["learn", str(file), "--out", str(tmp_path / "[b]ices")])
    assert result.exit_code == 0, result.exception
    for expected in ("Read 40 reviews", "Taste", "opinion patterns", f"--domain '{tmp_path}/[b]ices'"):
        assert expected in result.stdout
