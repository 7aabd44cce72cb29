import time
from datetime import UTC, datetime, timedelta
from itertools import product

import jwt
import pytest

from tests.services.collector.callers import ORIGIN, WRITE_KEY, call, new_visitor, post, token_for
from tests.support.events import click
from tests.support.site import KEY
from whyso import limits
from whyso.web.signed_tokens import TOKENS_CACHED, CredentialError, TokenSigner


def profile(site, token, user_id):
    return call(site, token, "GET", "/v1/profile", params={"user_id": user_id})


def test_an_accounts_token_lasts_a_day(shop):
    answer = shop.http.post("/v1/tokens", json={"user_id": 42}).json()
    lifetime = datetime.fromisoformat(answer["expires_at"]) - datetime.now(UTC)
    assert answer["user_id"] == "42"
    assert abs(lifetime - timedelta(days=1)) < timedelta(minutes=1)


def test_a_throw_away_visitor_reads_without_leaving_a_trace(shop):
    shop.settle()
    before = set(shop.redis.keys())
    user_id, token = new_visitor(shop)
    assert call(shop, token, "GET", "/v1/recommendations", params={"user_id": user_id}).status_code == 200
    assert user_id.startswith("anon:") and user_id != new_visitor(shop)[0]
    assert {key for key in shop.redis.scan_iter() if b":lease:" not in key} <= before


def test_only_the_secret_key_chooses_the_user(shop):
    for credential, status in ((None, 401), (WRITE_KEY, 403), (new_visitor(shop)[1], 403)):
        for user_id in ("member", "anon:someone"):
            assert (
                call(shop, credential, "POST", "/v1/tokens", json={"user_id": user_id}).status_code == status
            )


@pytest.mark.parametrize("body", [{"userId": "member"}, {"user_id": ""}, {"user_id": None}, ["member"]])
def test_a_mistaken_request_is_not_given_a_strangers_token(shop, body):
    answer = shop.http.post("/v1/tokens", json=body)
    assert answer.status_code == 422 and "user_id" in answer.json()["detail"]


def test_a_visitor_renews_their_token_but_an_account_does_not(shop):
    user_id, token = new_visitor(shop)
    renewed = call(shop, token, "POST", "/v1/tokens").json()
    assert renewed["user_id"] == user_id and profile(shop, renewed["token"], user_id).status_code == 200
    assert call(shop, token_for(shop, "member"), "POST", "/v1/tokens").status_code == 403


def test_a_backend_signs_its_own_tokens(shop):
    now = int(time.time())
    assert (
        profile(shop, jwt.encode({"sub": 7, "iat": now + 5, "exp": now + 600}, KEY), "7").status_code == 200
    )


@pytest.mark.parametrize(
    ("claims", "key", "algorithm", "cause"),
    [
        ({"sub": "u", "exp": 1}, KEY, "HS256", "expired"),
        ({"sub": "u"}, KEY, "HS256", "exp"),
        ({"exp": 2**33}, KEY, "HS256", "sub"),
        ({"sub": "", "exp": 2**33}, KEY, "HS256", "sub"),
        ({"sub": "u", "exp": 2**33, "nbf": 2**32}, KEY, "HS256", "not usable"),
        ({"sub": "u", "exp": 2**33, "aud": "another service"}, KEY, "HS256", "not usable"),
        ({"sub": "u", "exp": 2**33, "note": "x" * limits.TOKEN_BYTES}, KEY, "HS256", "at most 8,192 bytes"),
        ({"sub": "u", "exp": "nan"}, KEY, "HS256", "expired"),
        ({"sub": "u", "exp": 2**33}, KEY * 2, "HS512", "HS256"),
        ({"sub": "u", "exp": 2**33}, None, "none", "HS256"),
        ({"sub": "u", "exp": 2**33}, WRITE_KEY, "HS256", "not a key of this site"),
    ],
)
def test_a_bad_token_is_refused_with_the_cause(shop, claims, key, algorithm, cause):
    answer = profile(shop, jwt.encode(claims, key, algorithm), "u")
    assert answer.status_code == 401 and cause in answer.json()["detail"]


def test_a_token_is_a_jwt_and_no_change_to_it_passes():
    signer = TokenSigner([b"a newer key" * 3, KEY.encode()])
    assert jwt.decode(signer.sign("zoë", 2**33), b"a newer key" * 3, ["HS256"]) == {
        "sub": "zoë",
        "exp": 2**33,
    }
    token = jwt.encode({"sub": "zoë", "exp": 2**33 + 0.5}, KEY).encode()
    assert signer.subject(token) == "zoë"
    for at, other in product(range(len(token)), (b"", b".", b"A", b"B=", b"\xff")):
        if (changed := token[:at] + other + token[at + 1 :]).rstrip(b"=") != token:
            with pytest.raises(CredentialError):
                signer.subject(changed)


def test_a_token_is_verified_once_and_still_expires(monkeypatch):
    signer = TokenSigner([KEY.encode()])
    token = signer.sign("u", 2**33).encode()
    assert signer.subject(token) == "u"
    monkeypatch.delattr(jwt.PyJWT, "decode")
    assert signer.subject(token) == "u"
    monkeypatch.setattr(time, "time", lambda: 2**33)
    with pytest.raises(CredentialError, match="expired"):
        signer.subject(token)


def test_the_cache_forgets_the_least_recent_token(monkeypatch):
    signer = TokenSigner([KEY.encode()])
    first, *others = (signer.sign(str(n), 2**33).encode() for n in range(TOKENS_CACHED + 1))
    for token in (first, *others):
        signer.subject(token)
    monkeypatch.setattr(jwt.PyJWT, "decode", lambda *_: {"sub": "verified again", "exp": 2**33})
    assert [signer.subject(others[0]), signer.subject(first)] == ["1", "verified again"]


def test_the_longest_id_fits_in_a_token():
    signer = TokenSigner([KEY.encode()])
    user_id = "🙂" * limits.ID_CHARACTERS
    assert signer.subject(signer.sign(user_id, 2**33).encode()) == user_id


def test_only_listed_origins_get_cors_and_anonymous_tokens(shop):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for origin in (ORIGIN, f"{ORIGIN}.other.example", "http://shop.example", "null"):
        granted = origin if origin == ORIGIN else None
        preflight = call(shop, None, "OPTIONS", "/v1/events", {"Origin": origin, **asking})
        minting = call(shop, None, "POST", "/v1/tokens", {"Origin": origin})
        refusal = call(shop, "wrong", "GET", "/v1/cases", {"Origin": origin})
        for answer in (preflight, minting, refusal):
            assert answer.headers.get("Access-Control-Allow-Origin") == granted
        assert minting.status_code == (200 if granted else 403)


def test_a_beacon_carries_its_token_in_the_body(shop):
    user_id, token = new_visitor(shop)

    def beacon(token, clicker):
        body = {"token": token, "events": [click(clicker, "a")]}
        return call(shop, None, "POST", "/v1/events?wait=true", {"Content-Type": "text/plain"}, json=body)

    assert [beacon(token, "other").status_code, beacon("wrong", user_id).status_code] == [403, 401]
    assert beacon(token, user_id).status_code == 202
    assert (shop.clicked(user_id), shop.clicked("other")) == (["a"], [])


def test_a_write_key_does_not_work_in_a_page(shop):
    answer = post(shop, WRITE_KEY, click("u", "a"), headers={"Origin": ORIGIN})
    assert answer.status_code == 403 and "WHYSO_WRITE_KEY_IN_PAGES" in answer.json()["detail"]
