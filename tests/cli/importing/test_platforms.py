"""Made-up catalogues in the layouts of real platforms."""

import io
from datetime import UTC, datetime

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from whyso.errors import InvalidError
from whyso_import.outcomes import Accepted, Rejected


@pytest.fixture
def items(outcomes):
    """The attributes of a shop's published items."""

    def read(content, domain="products", **options):
        found = outcomes("items", content, domain, **options)
        assert not [row for row in found if isinstance(row, Rejected)]
        return {row.event.id: row.event.attributes for row in found if isinstance(row, Accepted)}

    return read


def offers(items):
    return {id_: (item.get("price"), item.get("available", True)) for id_, item in items.items()}


def test_magento_products_keep_their_own_row_and_take_their_childrens(items):
    found = items(
        "sku,store_view_code,product_type,categories,name,product_online,visibility,price,qty,is_in_stock,"
        "additional_attributes,configurable_variations\n"
        "coat-s,,simple,,Coat S,1,Not Visible Individually,70,4,0,,\n"
        "coat-m,,simple,,Coat M,1,Not Visible Individually,80,2,1,,\n"
        "coat-l,,simple,,Coat L,2,Not Visible Individually,60,2,1,,\n"
        "coat,fr,configurable,,Manteau,2,,99,,,,\n"
        'coat,,configurable,"Shop/Men/Coats,Shop",Coat,1,"Catalog, Search",,0,1,"manufacturer=Norr,eco=1",'
        '"sku=coat-s,size=S|sku=coat-m,size=M|sku=coat-l,size=L"\n'
        "off,,simple,,Cape,2,Catalog,50,5,1,,\npart,,simple,,Part,1,Not Visible Individually,5,5,1,,\n"
        "gone,,simple,Default Category,Scarf,1,Catalog,15,3,0,,\n"
    )
    assert offers(found) == {"coat": (80, True), "gone": (15, False)}
    coat = found["coat"]
    assert (coat["label"], coat["brand"], coat["category"]) == ("Coat", ["Norr"], ["Men", "Men > Coats"])
    assert coat["aliases"] == ["coat-s", "coat-m", "coat-l"] and "category" not in found["gone"]


SHOPS = {
    "BigCommerce": "Item,ID,Name,Type,SKU,Inventory Tracking,Current Stock,Price,Sale Price,Is Visible\n"
    "Product,1,Tee,physical,T,variant,0,20,19,TRUE\nVariant,1,,,T-S,,0,10,,\nVariant,2,,,T-M,,3,,,\n"
    "Image,7,,,,,,,,\nProduct,3,Hat,physical,H,none,0,9,0,FALSE\n"
    "Product,4,Cap,physical,C,product,0,9,0,TRUE\n",
    "BigCommerce, bulk edit": "Item Type,Product ID,Product Name,Product Type,Product Code/SKU,Price,"
    "Allow Purchases?,Product Visible?,Track Inventory,Current Stock Level\nProduct,1,Tee,P,T,19,Y,Y,none,0\n"
    "  SKU,4,[S]Size=M,,T-M,,,,,0\n  Rule,9,,,T-M,[ADD]2,Y,Y,,\nProduct,3,Hat,P,H,9,Y,N,none,0\n"
    "Product,4,Cap,P,C,9,N,Y,none,0\n",
    "PrestaShop": "Product ID;Active (0/1);Name *;Categories (x,y,"
    "z...);Price tax excluded;Reference #;Quantity;"
    "Visibility\n1;1;Tee;Home,Tops;19;T-M;3;both\n2;0;Hat;Home;9;H;3;both\n3;1;Bag;Home;9;B;3;none\n"
    "4;1;Cap;Home;9;C;0;catalog\n",
    "WooCommerce in French": "ID,Type,UGS,Nom,Publié,En stock ?,Stock,Tarif régulier,Parent\n"
    "1,variable,T,Tee,1,1,,,\n2,variation,T-M,Tee - M,1,1,,19,T\n3,simple,H,Hat,-1,1,,9,\n"
    "4,simple,C,Cap,1,0,,9,\n",
    "WooCommerce in Spanish": "ID,Tipo,SKU,Nombre,Publicado,¿En inventario?,Precio normal,Superior\n"
    "1,variable,T,Tee,1,1,,\n2,variation,T-M,Tee - M,1,1,19,id:1\n3,simple,H,Hat,0,1,9,\n"
    "4,simple,C,Cap,1,0,9,\n",
    "WooCommerce, multilingual": "ID,SKU,Name,Published,In stock?,Regular price,Parent,Language\n"
    "1,T,Tee,1,1,,,en\n2,T-M,Tee - M,1,1,19,T,en\n3,H,Hat,-1,1,9,,en\n4,C,Cap,1,0,9,,en\n",
    "Wix": "handleId,fieldType,name,price,sku,visible,inventory\n1,Product,Tee,19,,true,\n"
    "1,Variant,,,T-M,true,InStock\n3,Product,Hat,9,H,false,InStock\n4,Product,Cap,9,C,true,OutOfStock\n",
    "Squarespace": "Product ID [Non Editable],Variant ID [Non Editable],Title,SKU,Price,Sale Price,"
    "On Sale,Stock,"
    "Visible\n1,v1,Tee,T-S,10,0,No,0,Yes\n,v2,,T-M,19,5,No,Unlimited,\n3,v3,Hat,H,9,0,No,1,No\n"
    "4,v4,Cap,C,9,0,No,0,Yes\n",
    "a plain table of variants": "product_id,sku,name,price,units_in_stock,is_active\n1,T-S,Tee,10,0,1\n"
    "1,T-M,Tee,19,2,1\n1,,,,,\n3,H,Hat,9,1,0\n4,C,Cap,9,0,1\n",
    "a plain table with parents": "id,name,price,Sold out,deleted_at,parent_id\n1,Tee,,no,,0\n"
    "T-M,Tee M,19,no,,1\n3,Hat,9,no,2024-01-31,0\n4,Cap,9,yes,,0\n",
}


@pytest.mark.parametrize("shop", SHOPS)
def test_a_shop_offers_only_what_is_published_and_in_stock(items, shop):
    found = items(SHOPS[shop])
    assert offers(found) == {"1": (19, True), "4": (9, False)}
    assert found["1"]["label"] == "Tee" and "T-M" in found["1"]["aliases"]
    assert "Home" not in found["1"].get("category", ())


def test_a_shops_export_in_an_unknown_language_is_refused_until_its_columns_are_named(items):
    table = (
        "ID,タイプ,名前,公開済み,在庫,親\n1,variable,Tee,1,1,\n2,variation,M,1,1,id:1\n3,simple,Hat,-1,1,\n"
    )
    with pytest.raises(InvalidError, match=r"--map status=COLUMN.*variant_of"):
        items(table)
    named = [("label", "名前"), ("status", "公開済み"), ("available", "在庫"), ("variant_of", "親")]
    assert items(table, map=named).keys() == {"1"}


def test_a_translation_or_an_image_does_not_replace_its_product_but_a_whole_row_does(items):
    table = (
        "id,lang,name,price,image\na,en,Cap,20,\na,fr,Casquette,21,\n"
        "b,,Hat,9,\nb,,,,/b.jpg\nc,,X,1,\nc,,Y,2,\n"
    )
    assert [(item["label"], item["price"]) for item in items(table).values()] == [
        ("Cap", 20),
        ("Hat", 9),
        ("Y", 2),
    ]


FEED = [
    {"id": "c-s", "title": "Crew - S", "price": "50.00 EUR", "availability": "out_of_stock", "size": "S"},
    {"id": "c-m", "title": "Crew - M", "price": "60.00 EUR", "availability": "in stock", "size": "M"},
]
FIELDS = ["".join(f"<g:{k}>{v}</g:{k}>" for k, v in (row | {"item_group_id": "c"}).items()) for row in FEED]
GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'
SHIPPING = "<g:shipping><g:price>4 EUR</g:price></g:shipping>"
FEEDS = {
    "table": "\t".join([*FEED[0], "item_group_id\n"])
    + "".join("\t".join([*r.values(), "c\n"]) for r in FEED),
    "rss": f'\n<?xml version="1.0"?><rss {GOOGLE}><channel><title>Shop</title>'
    + "".join(f"<item>{SHIPPING}{fields}</item>" for fields in FIELDS)
    + "</channel></rss>",
    "atom": f'<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}>'
    + "".join(f"<entry><id>urn:1</id>{fields}</entry>" for fields in FIELDS)
    + "</feed>",
}


@pytest.mark.parametrize("form", FEEDS)
def test_the_sizes_in_a_product_feed_are_one_product(items, form):
    crew = {"label": "Crew", "price": 60, "size": ["S", "M"], "aliases": ["c-s", "c-m"]}
    [(item_id, found)] = items(FEEDS[form]).items()
    sizes = {variant["id"]: variant["size"] for variant in found.pop("variants")}
    assert (item_id, found, sizes) == ("c", crew, {"c-s": "S", "c-m": "M"})


@pytest.mark.parametrize("xml", ["<orders><order><id>1</id></order></orders>", FEEDS["rss"][:-30]])
def test_other_xml_is_refused_by_name(items, xml):
    with pytest.raises(InvalidError, match="XML"):
        items(xml)


def test_parquet_is_read_like_json(events, outcomes):
    columns = {
        "user_id": Array([7], DataType.int64()),
        "item_id": Array(["a"], DataType.string()),
        "timestamp": Array([1706713200_000_000], DataType.int64()).cast(DataType.timestamp("us")),
    }
    write_parquet(Table.from_pydict(columns), file := io.BytesIO())
    (click,) = events("clicks", file.getvalue())
    assert (click.user_id, click.item_id, click.timestamp) == (
        "7",
        "a",
        datetime(2024, 1, 31, 15, tzinfo=UTC),
    )
    with pytest.raises(InvalidError, match="Parquet"):
        outcomes("clicks", file.getvalue()[:-9])


@pytest.mark.parametrize(
    "wrapping",
    ["// Our items\n%s", "/* Our\n items */ %s\n// end", "Here it is:\n```json\n%s\n```\nEnjoy!\n"],
)
@pytest.mark.parametrize(
    "json",
    [
        '[\n  {"id": "a"},\n  {"id": "b"}\n]',
        '{"items": [{"id": "a"}, {"id": "b"}]}',
        '{"id": "a"}\n{"id": "b"}',
    ],
)
def test_json_may_follow_a_comment_or_stand_in_a_markdown_fence(items, wrapping, json):
    assert items(wrapping % json).keys() == {"a", "b"}


def test_quotes_in_a_tsv_swallow_no_rows_but_may_still_enclose_a_cell(items):
    def labels(*cells):
        table = "id\ttitle\tbrand\n" + "".join(f"{n}\t{cell}\tNorr\n" for n, cell in enumerate(cells))
        return [item["label"] for item in items(table).values()]

    for cells in (['"Slim case', "Strap", 'Sleeve 13"'], ['"Slim" case', "Strap"], ['"Slim', "Strap"]):
        assert labels(*cells) == cells
    assert labels('"Two\nlines"', '"13"" sleeve"') == ["Two\nlines", '13" sleeve']


def test_an_html_entity_is_one_character(items):
    pot = items('id,name,Categories\na,Pot &amp; lid,"Home &amp; Garden, Kids&#039; room"\n')["a"]
    assert (pot["label"], pot["category"]) == ("Pot & lid", ["Home & Garden", "Kids' room"])


def test_a_stand_in_for_no_value_links_nothing(items):
    shop = items(
        "Handle,Title,Vendor,Type,Product Category\na,A,V,,Uncategorized\nb,B,V,uncategorised,Rakes\n"
    )
    assert [item.get("category") for item in shop.values()] == [None, "Rakes"]
    films = items("movieId,title,genres\n1,A,(no genres listed)\n2,B,Drama|Crime\n", "movies")
    assert [item.get("genre") for item in films.values()] == [None, ["Drama", "Crime"]]


def test_an_option_overrules_the_metafield_of_its_name(items):
    table = "Handle,Title,Option1 Name,Option1 Value,Color (product.metafields.shopify.color-pattern)\n"
    assert items(table + "a,A,Color,Navy,blue; red\na,,,Rust,\n")["a"]["color"] == ["Navy", "Rust"]


def test_the_day_an_item_was_added_is_its_created(items):
    assert items("id,name,Date Added\na,A,31.01.2024\n")["a"]["created"] == "2024-01-31T00:00:00+00:00"


def test_parquet_text_may_be_stored_as_plain_bytes(items):
    cells = {"id": b"mug", "title": "Tasse à thé".encode(), "key": b"\xff\x00"}
    table = Table.from_pydict({name: Array([cell], DataType.binary()) for name, cell in cells.items()})
    write_parquet(table, file := io.BytesIO())
    assert items(file.getvalue()) == {"mug": {"label": "Tasse à thé", "key": "/wA="}}


def test_wixs_export_has_rows_for_variants_and_pictures_in_any_order(items):
    header = "handle,fieldType,name,visible,categorySlugs,media,price,inventory,sku,productOptionName1,"
    rows = [
        "jug,PRODUCT,Jug,true,kitchen;gifts,,,,,Colour,#ffffff:Chalk;#000000:Coal",
        "jug,VARIANT,,true,,,20,OUT_OF_STOCK,J-1,Colour,Chalk",
        "jug,VARIANT,,false,,,21,5,J-2,Colour,Chalk",
        "jug,VARIANT,,true,,,24,IN_STOCK,J-3,Colour,Coal",
        "jug,MEDIA,,,,front~mv2.jpg,,,,,",
        "rug,PRODUCT,Rug,false,,,9,IN_STOCK,R,,",
    ]
    for order in (rows, rows[::-1]):
        found = items("\n".join([f"{header}productOptionChoices1", *order, ""]))
        assert offers(found) == {"jug": (24, True)}
        assert found["jug"]["image"] == "https://static.wixstatic.com/media/front~mv2.jpg"
        assert (found["jug"]["category"], sorted(found["jug"]["colour"])) == (
            ["kitchen", "gifts"],
            ["Chalk", "Coal"],
        )


def test_wixs_older_export_has_discounts_surcharges_and_lists_of_pictures(items):
    found = items(
        "handleId,fieldType,name,productImageUrl,price,surcharge,discountMode,discountValue,inventory\n"
        "a,Product,A,one.jpg;two.jpg,40,,PERCENT,10,\na,Variant,,,,,,,0\na,Variant,,,,10,,,3\n"
        "b,Product,B,https://cdn.example/b.jpg,40,,AMOUNT,2.5,InStock\nc,Product,C,,40,,PERCENT,0,InStock\n"
    )
    assert offers(found) == {"a": (45, True), "b": (37.5, True), "c": (40, True)}
    assert found["a"]["image"] == "https://static.wixstatic.com/media/one.jpg"
    assert found["b"]["image"] == "https://cdn.example/b.jpg"


MAGENTO_SALE = "sku,store_view_code,name,price,special_price,special_price_from_date,special_price_to_date\n"


@pytest.mark.parametrize(
    ("dates", "price"),
    [
        ("12/15/24,12/31/49", 70),
        ("15.12.2024,", 70),
        ('"Dec 15, 2024","Dec 31, 2024"', 100),
        ("2049-01-01 0:00:00,", 100),
        (f",{datetime.now(UTC):%Y-%m-%d}", 70),
    ],
    ids=range(5),
)
def test_a_sale_holds_through_its_dates_however_they_are_written(items, dates, price):
    assert items(f"{MAGENTO_SALE}rug,,Rug,100,70,{dates}\n")["rug"]["price"] == price


def test_a_sale_whose_date_cannot_be_read_rejects_its_row(outcomes):
    (row,) = outcomes("items", f"{MAGENTO_SALE}rug,,Rug,100,70,soon,\n", "products")
    assert "special_price_from_date is 'soon'" in row.detail


@pytest.mark.parametrize(
    ("content", "price"),
    [
        ("id,name,price,sale_price\na,A,900,570\n", 570),
        ("id,name,price,sale_price\na,A,900,0\n", 900),
        ('{"id": "a", "name": "A", "price": 900, "sale_price": 570}', 570),
        (
            "id,name,price,sale_price,sale_price_effective_date\na,A,900,570,2020-01-01T00:00Z/2020-02-01\n",
            900,
        ),
    ],
)
def test_a_sale_price_counts_in_any_file(items, content, price):
    assert items(content)["a"]["price"] == price


def test_a_status_may_say_that_a_product_is_out_of_stock(items):
    found = items("id,name,status\na,A,active\nb,B,discontinued\nc,C,out_of_stock\nd,D,In stock\ne,E,draft\n")
    assert {id_: item["available"] for id_, item in found.items()} == {
        "a": True,
        "b": False,
        "c": False,
        "d": True,
    }


def test_each_sku_that_a_cell_lists_names_the_product(items):
    found = items('TITLE,SKU\nTop,"TOP-S, TOP-M"\nCord,"CORD-1,5M"\n')
    assert [item.get("aliases") for item in found.values()] == [["TOP-S", "TOP-M"], None]
