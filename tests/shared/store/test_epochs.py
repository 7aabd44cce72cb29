"""Redis goes back in time and says nothing of it: its ids and connections stay, as behind a proxy."""

import pytest

from tests.shared.store.test_failover import apply, click_consumer
from tests.support.events import item
from whyso.store import keys
from whyso.store.connection import connect, open_store
from whyso.store.epochs import COMMITS_LISTED, read_epoch
from whyso.store.items import names_mirror
from whyso.store.transaction import ConflictError, Transaction


@pytest.fixture
def process(redis, redis_url):
    """Makes a client that knows nothing of the others, as another process's would."""
    open_store(redis)
    return lambda: connect(redis_url)


def replica_of(redis):
    """Copies the store, and returns what fails over to the copy."""
    copied = {key: redis.dump(key) for key in redis.scan_iter()}

    def fail_over():
        redis.flushall()
        for key, dump in copied.items():
            redis.restore(key, 0, dump)

    return fail_over


def commit(client, times=1):
    for _ in range(times):
        Transaction(client, 1).commit()


def test_a_writer_notices_that_its_commit_is_lost_however_many_have_followed(redis, process):
    writer = process()
    fail_over = replica_of(redis)
    commit(writer)
    begun = Transaction(writer, 1)
    begun.write("SET", "whyso:sum", "of what was lost")
    fail_over()
    commit(process(), times=5)
    with pytest.raises(ConflictError):
        begun.commit()
    assert not redis.exists("whyso:sum")
    assert int(redis.hget(keys.VERSIONS, "epoch")) > begun.epoch


def test_a_mirror_notices_though_the_writer_has_died_and_the_feed_has_moved_on(redis, process):
    names = names_mirror(process())
    apply(click_consumer(process()), "items", 0, item("kept"))
    fail_over = replica_of(redis)
    apply(click_consumer(process()), "items", 1, item("lost"))
    assert sorted(names.current().item_ids()) == ["kept", "lost"]
    fail_over()
    apply(click_consumer(process()), "items", 1, item("new"))
    assert sorted(names.current().item_ids()) == ["kept", "new"]


def test_one_loss_begins_one_epoch_and_losing_that_begins_another(redis, process):
    first, second = process(), process()
    epochs = [read_epoch(first)]
    fail_over = replica_of(redis)
    for _ in range(2):
        commit(first)
        commit(second)
        fail_over()
        epochs.append(read_epoch(first))
        assert read_epoch(second) == epochs[-1]
    assert epochs[0] < epochs[1] < epochs[2]


def test_no_epoch_begins_where_nothing_was_lost(redis, process):
    idle, busy = process(), process()
    commit(idle)
    epoch = read_epoch(idle)
    commit(busy, times=COMMITS_LISTED + 1)
    replica_of(redis)()
    commit(idle)
    assert read_epoch(busy) == epoch
    assert redis.zcard(keys.COMMITS) == COMMITS_LISTED
