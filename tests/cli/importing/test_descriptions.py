import json

import pytest

from whyso.markup import plain_text

HTML = "<p>Holds <b>tea</b> &amp; milk.</p><ul><li>Oak</li></ul>"
TEXT = "Holds tea & milk.\nOak"


@pytest.mark.parametrize(
    "table",
    [
        "Handle,Title,Vendor,Body (HTML)\nmug,Mug,Norr,{}",
        "URL handle,Title,Vendor,Description\nmug,Mug,Norr,{}",
        "ID,Name,Regular price,Short description,Description\n1,Mug,5,Short,{}",
        "ID,Name,Regulärer Preis,Kurzbeschreibung,Beschreibung\n1,Mug,5,{},",
        "sku,store_view_code,name,description,short_description\nmug,,Mug,<p></p>,{}",
        "Item Type,Product ID,Product Name,Product Visible?,Product Description\nProduct,1,Mug,Y,{}",
        "Product ID,Active (0/1),Name,Summary,Description\n1,1,Mug,{},",
        "handleId,fieldType,name,description\np1,Product,Mug,{}",
        "Product ID [Non Editable],Variant ID [Non Editable],Title,Description\n1,2,Mug,{}",
        "id,title,image_link,description\nmug,Mug,https://shop.example/a.jpg,{}",
        "product_id,name(en-gb),description(en-gb)\n1,Mug,{}",
        "sku,name,Long Description\nmug,Mug,{}",
    ],
)
def test_each_platforms_own_column_fills_the_description_as_plain_text(events, table):
    (mug,) = events("items", table.format(HTML) + "\n", "products")
    assert mug.attributes["description"] == TEXT


def test_shopifys_json_and_an_atom_feed_fill_the_description(events):
    product = {"handle": "mug", "title": "Mug", "variants": [], "product_type": "", "body_html": HTML}
    feed = (
        '<feed xmlns:g="http://base.google.com/ns/1.0"><entry><g:id>mug</g:id><title>Mug</title>'
        f"<g:image_link>/a.jpg</g:image_link><summary><![CDATA[{HTML}]]></summary></entry></feed>"
    )
    for content in (json.dumps({"products": [product]}), feed):
        assert events("items", content, "products")[0].attributes["description"] == TEXT


def test_the_markup_stays_under_the_columns_own_name_or_a_given_one(events):
    (mug,) = events("items", f"Handle,Title,Vendor,Body (HTML)\nmug,Mug,Norr,{HTML}\n", "products")
    assert mug.attributes["body_html"] == HTML
    both = [("description_html", "Description"), ("description", "Description")]
    (mug,) = events("items", f"id,Name,Description\nmug,Mug,{HTML}\n", "products", map=both)
    assert (mug.attributes["description_html"], mug.attributes["description"]) == (HTML, TEXT)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("Fits <M> where a<b, R&D", "Fits <M> where a<b, R&D"),
        ("&lt;p&gt;Tea &amp;amp; milk&lt;/p&gt;", "Tea & milk"),
        ("<style>p > a {color: red}</style><!--[if mso]><xml>x</xml><![endif]-->Oak<o:p></o:p>", "Oak"),
        ('[vc_row width="1"]Oak\\n\\nAsh [2 pack][/vc_row]', "Oak\nAsh [2 pack]"),
        ("<p><![if !lists]>Oak<![endif]></p>sold by AT&T", "Oak\nsold by AT&T"),
    ],
)
def test_only_what_a_visitor_would_see_is_kept(cell, text):
    assert plain_text(cell) == text
