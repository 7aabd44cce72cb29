"""CPU for each command that works through a site's data, with the server's, beside a tenth of the data."""

import csv
import resource
import shutil
import subprocess

import msgspec

from tests.support.site import WHYSO
from tools.benchmarks import data
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import released
from tools.benchmarks.rig import Machine, timed, until_settled
from tools.benchmarks.sites import Recipe

ITEMS, REVIEWS, USERS, EACH = 5_000, 10_000, 5_000, 8


def measure(bench):
    whole, tenth = (dict(_costs(bench, share)) for share in (1, 0.1))
    for name in whole:
        yield Figure(name, "CPU s", whole[name], "for a tenth", tenth[name], at_most=12)


def _costs(bench, share):
    folder, users = bench.folder / f"share-{share}", bench.scaled(share * USERS)
    recipe = Recipe(
        "files", bench.scaled(share * ITEMS, 100), bench.scaled(share * REVIEWS, 100), users, 0, bench.real
    )
    site = Machine(folder, domain=bench.domain_with_market(recipe))
    items, reviews, clicks = _write_files(recipe, folder)
    domain = "--domain", recipe.domain
    backup = folder / "backup"

    def cost(*arguments, servers=()):
        before = _ended_children_cpu()
        with timed(*servers) as serving:
            done = subprocess.run([WHYSO, *arguments], env=site.env, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            if servers:
                until_settled(site)
        return serving.cpu + _ended_children_cpu() - before

    with site:
        for file in (items, reviews, clicks):
            yield f"`import {file.stem}`", cost("import", file.stem, file, servers=site.processes())
        for name, arguments in _nightly_imports(recipe, items, folder):
            yield name, cost("import", *arguments, servers=site.processes())
        (folder / "users").write_text("".join(f"user-{n}\n" for n in range(users // 5)))
        yield "`recommend --users`", cost("recommend", "--users", folder / "users", servers=site.processes())
        yield "`backup`", cost("backup", backup, "--data", site.data, servers=site.processes())
        yield "`export`", cost("export", folder / "export", "--data", site.data, servers=site.processes())
    yield "`restore`", cost("restore", backup, "--data", folder / "restored")
    yield "`init`", cost("init", items)
    yield "`mine`", cost("mine", reviews, *domain)
    yield "`learn`", cost("learn", reviews, "--out", folder / "learned")
    yield "`evaluate clicks`", cost("evaluate", "clicks", items, clicks, *domain)
    yield "`evaluate explanations`", cost("evaluate", "explanations", items, reviews, *domain)
    yield "The migration from release 0.2", _migration(bench, recipe)


def _write_files(recipe, folder):
    events = *recipe.catalogue, data.clicks(recipe.item_ids, recipe.users, EACH)
    files = [folder / f"{kind}.jsonl" for kind in ("items", "reviews", "clicks")]
    for file, rows in zip(files, events, strict=True):
        file.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return files


def _nightly_imports(recipe, items, folder):
    """The name and the arguments of each import by which a shop keeps Whyso up to date."""
    stock = [
        {"id": item_id, "stock": n % 7, "price": 5 + n % 90} for n, item_id in enumerate(recipe.item_ids)
    ]
    german = [{"id": item_id, "title": f"Ware {item_id}", "price": 50} for item_id in recipe.item_ids]
    lines = [
        {name: line[name] for name in ("order_id", "user_id", "item_id", "price")}
        | {"quantity": 2, "created_at": "2026-03-14 12:00", "discount_amount": 5}
        for line in data.orders(recipe.item_ids, recipe.users)
    ]
    orders = _write_table(folder / "orders.csv", lines)
    return [
        ("`import items --sync`, with no change", ["items", items, "--sync"]),
        ("`import items --update`", ["items", _write_table(folder / "stock.csv", stock), "--update"]),
        ("`import items --market`", ["items", _write_table(folder / "de.csv", german), "--market", "de"]),
        ("`import clicks`, of orders", ["clicks", orders]),
        ("The same orders again", ["clicks", orders]),
    ]


def _write_table(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def _migration(bench, recipe):
    """A first start on the release's data, until it is ready."""
    site = bench.site(recipe, released())
    site.command[0] = WHYSO
    with site:
        spent = sum(sum(process.cpu_times()[:2]) for process in site.processes())
    shutil.rmtree(site.data)
    return spent


def _ended_children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
