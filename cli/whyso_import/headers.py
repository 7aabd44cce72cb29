"""The headers that exports usually give to each field, and the other spellings that mean the same."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from whyso_import.outcomes import Kind

_ITEM = "product id, listing id, hotel id, movie id, business id, properties product id"
_HANDLE = "product handle, handle, url handle"
_SKU = "product sku, variant sku, variant id, sku, asin, properties sku"
_CODE = "product code, item code, stock code, article id"
_CREATED = "created at, created, creation date, date created, date time, date"
_ADDED = "created on; date added; submitted at; date submitted; submission date; posted at; date posted"

# A semicolon starts a lower rank. Two columns of the best rank that a file has are ambiguous.
_USUAL: dict[Kind, dict[str, str]] = {
    "items": {
        "id": f"id; item id, {_ITEM}; {_HANDLE}; {_SKU}; {_CODE}",
        "label": "label; title; name; product title, product name, item name, hotel name, listing name",
        "description": "description; long description, plain description, description html, body html; "
        "short description",
        "aliases": f"aliases, {_HANDLE}, {_SKU}",
        "available": "available; in stock, is in stock, availability, stock status, inventory status; "
        "stock, stock quantity, quantity, qty, inventory, inventory quantity, stock level, current stock, "
        "units in stock, quantity available, available quantity, on hand, quantity on hand",
        "sold_out": "sold out, out of stock, discontinued",
        "orderable": "available for order, allow purchases, purchasable",
        "tracked": "track inventory, track quantity, manage stock, inventory tracking",
        "status": "status, published, is published, active, enabled, visible, visibility in catalog, "
        "post status, published on online store, visibility, catalog visibility, product online, state",
        "unpublished": "unpublished, deleted, deleted at, archived, disabled, inactive, is draft, is hidden",
        "hidden": "hidden",
        "type": "type",
        "url": "url; product url, listing url, link, permalink",
        "image": "image; image src, image url, image link, product image url, picture url; images",
        "price": "price; variant price; regular price; price usd, price eur, price gbp",
        "brand": "brand; brands; manufacturer",
        "category": "category; categories; product type; product category; google product category",
        "tags": "tags; tag",
        "created": "created; created at; creation date; date created; created on; date added",
        "variant_of": "variant of; parent id; parent",
        "variant_group": "item group id; variant group; parent sku; parent product id; product group id",
        "store_view": "store view code; store view; locale; language code; id lang; lang; language",
    },
    "reviews": {
        "review_id": "review id; id, comment id",
        "item_id": f"item id; {_HANDLE}; {_ITEM}, comment post id; {_SKU}; {_CODE}",
        "user_id": "user id; customer id, reviewer id, author id",
        "title": "title; review title, headline; summary",
        "text": "text; review content, review text, review body; body, content, comment, comments, "
        "comment content, review",
        "pros": "pros, liked, positive review, positive, advantages",
        "cons": "cons, disliked, negative review, negative, disadvantages",
        "rating": "rating; review score, review rating, star rating, overall rating; score, stars, overall; "
        "reviewer score, user rating, customer rating, rating value",
        "aspect_ratings": "aspect ratings",
        "timestamp": f"timestamp; review date, review creation date; {_CREATED}, comment date; "
        f"unix review time, time; rating date; {_ADDED}; published at; date published; published date",
        "status": "status, review status, moderation status, published, is published, approved, "
        "is approved, comment approved, visible, visibility, approval status, state, active; curated",
        "hidden": "hidden, is hidden, deleted, is deleted, deleted at, unpublished, spam, archived, rejected",
    },
    "clicks": {
        "user_id": "user id; customer id, user; customer number, customer no, buyer id, member id; "
        "anonymous id, user pseudo id, visitor id, client id, domain userid, distinct id; session id",
        "item_id": f"item id; {_HANDLE}; {_ITEM}, item; {_SKU}; {_CODE}",
        "id": "id; event id, message id, click id",
        "action": "action; ecommerce action type; event name, event type; event; action type; "
        "behavior type; behavior; interaction type; interaction; activity",
        "timestamp": f"timestamp; event timestamp, occurred at, ts; {_CREATED}, event date; event time; "
        "time; order date; invoice date; purchase date; transaction date; derived tstamp; collector tstamp; "
        + _ADDED,
        "recommendation_id": "recommendation id",
        "order_id": "order id; transaction id, properties order id; order number; order no; invoice no; "
        "invoice number; invoice id; invoice; receipt number; basket id",
        "price": "price; unit price, properties price; item price; product price",
        "quantity": "quantity; qty, properties quantity; qty ordered; quantity ordered; item quantity",
        "status": "financial status, order status, payment status, invoice status, status",
        "cancelled": "cancelled at, canceled at, cancelled, canceled, cancellation date, refunded at",
        "returned": "returned, is return, returned at, return date, refunded",
        "discount": "discount amount; order discount; total discount; total discounts; discount total; "
        "cart discount amount; cart discount; properties discount; discount",
        "line_discount": "lineitem discount; line discount; item discount",
        "refunded": "refunded amount; amount refunded; refund amount; total refunded; order refund amount",
        "currency": "currency; currency code; order currency; order currency code; properties currency",
        "teaches": "teaches",
        "verified": "verified",
        "opens_page": "opens page",
    },
}
KEY_FIELD: dict[Kind, str] = {"items": "id", "reviews": "item_id", "clicks": "item_id"}
"""The field without which a row means nothing."""

# German, French, Spanish, Italian, Dutch, Portuguese, Polish and Swedish, and English synonyms.
_SYNONYMS = {
    "name": "nom, nombre, nome, naam, nazwa, namn, produktname, artikelname",
    "title": "titel, titre, título, titolo, tytuł",
    "description": "beschreibung, descripción, descrizione, beschrijving, omschrijving, descrição, opis, "
    "beskrivning, artikelbeschreibung, produktbeschreibung",
    "short description": "kurzbeschreibung, description courte, descripción corta, breve descrizione, "
    "korte beschrijving, descrição curta, krótki opis, kort beskrivning",
    "sku": "artikelnummer, ugs, artikelnr",
    "published": "veröffentlicht, publié, publicado, pubblicato, gepubliceerd, opublikowano, publicerad",
    "active": "aktiv, actif, activo, attivo, actief, ativo, aktywny",
    "visibility in catalog": "sichtbarkeit im katalog, katalogsichtbarkeit, visibilité dans le catalogue, "
    "visibilidad en el catálogo, visibilità nel catalogo, zichtbaarheid in catalogus, "
    "visibilidade no catálogo, widoczność w katalogu, synlighet i katalog, visibility in catalogue",
    "in stock": "vorrätig, auf lager, en stock, en inventario, existencias disponibles, in magazzino, "
    "op voorraad, em estoque, em stock, w magazynie, na stanie, i lager",
    "stock": "bestand, lagerbestand, inventario, magazzino, voorraad, estoque, stan magazynowy",
    "quantity": "menge, anzahl, quantité, cantidad, quantità, aantal, quantidade, ilość, antal",
    "price": "preis, prix, precio, prezzo, prijs, preço, cena, pris",
    "regular price": "regulärer preis, normaler preis, tarif régulier, prix de base, precio normal, "
    "prezzo di listino, reguliere prijs, preço normal, cena regularna, ordinarie pris",
    "sale price": "angebotspreis, tarif promo, precio rebajado, prezzo in offerta, actieprijs, "
    "preço promocional, cena promocyjna, reapris",
    "category": "kategorie, catégorie, categoría, categoria, kategoria, kategori",
    "categories": "kategorien, catégories, categorías, categorie, categorieën, categorias, kategorier",
    "tags": "schlagwörter, schlagworte, étiquettes, etiquetas, etichette, tagi, taggar",
    "brand": "marke, marque, marca, merk, marka, varumärke",
    "brands": "marken, marques, marcas, marchi, merken, marki, varumärken",
    "manufacturer": "hersteller, fabricant, fabricante, produttore, producent",
    "images": "bilder, imágenes, immagine, immagini, afbeeldingen, imagens, obrazki",
    "parent": "übergeordnetes produkt, übergeordnet, superior, genitore, hoofd, ascendente, nadrzędny, "
    "överordnad",
    "date": "datum, fecha",
    "stars": "sterne, étoiles, estrellas, stelle, sterren, estrelas",
    "actor": "cast, starring",
    "neighbourhood": "neighborhood, neighbourhood cleansed",
    "color": "colour",
}
# What a header says of its format or its namespace: `Created (UTC)`, `Tags (x,y,z...)`, `g:id`, `id:token`.
_HINT = re.compile(
    r"[(\[]\s*(utc|gmt|[01] ?[/=].*|x,y,z.*|non editable|\d ?- ?\d+|yyyy.*|y/n|yes/no|optional|required"
    r"|usd|eur|gbp|[$€£])\s*[)\]]|^g:|:(token|float)(_seq)?$",
    re.IGNORECASE,
)
_PREFIXES: dict[Kind, re.Pattern[str]] = {
    "items": re.compile("product|item|listing|is"),
    "reviews": re.compile("review|is"),
    "clicks": re.compile("lineitem(s(?!ku))?|line|items|event(?=time|date)|ecommerce|properties|is"),
}
_SUFFIX = re.compile(r"((?<=brand)name|(?<=category)names?|list|utc|gmt|(?<=stamp)ms)$")


@lru_cache(4096)
def squashed(name: str) -> str:
    """A header or a word without its case, spacing and punctuation, or the `#2` of a repeat."""
    return re.sub(r" #\d+$|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


_ENGLISH = {
    squashed(other): squashed(name) for name, others in _SYNONYMS.items() for other in others.split(",")
}


@lru_cache(4096)
def in_english(header: str) -> str:
    """A squashed header without its hints, and translated if it is a known one."""
    key = squashed(_HINT.sub("", header))
    return _ENGLISH.get(key, key)


def singular(key: str) -> str:
    """A form that the singular and the plural of a word share."""
    return re.sub(r"ies?$", "y", key) if key.endswith(("ie", "ies")) else re.sub(r"(?<![su])s$", "", key)


@lru_cache(4096)
def stems(header: str, kind: Kind) -> frozenset[str]:
    """What a header may be a longer or a plural form of: `Review Stars` of `star`."""
    keys = [in_english(header)]
    while prefix := _PREFIXES[kind].match(keys[-1]):
        keys.append(keys[-1][prefix.end() :])
    return frozenset(singular(form) for key in keys for form in (key, _SUFFIX.sub("", key)) if form)


def attribute_name(header: str) -> str:
    """`Room Type` and `roomType` are both `room_type`. Shopify's metafields go by their titles."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])| \(\w+\.metafields\.[\w.-]+\)$", " ", header)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower())) or header


USUAL: dict[Kind, dict[str, list[list[str]]]] = {
    kind: {
        field: [[squashed(header) for header in rank.split(",")] for rank in ranks.split(";")]
        for field, ranks in fields.items()
    }
    for kind, fields in _USUAL.items()
}


class HeaderDetector:
    """Tells a header from the titles above it."""

    def __init__(self, kind: Kind, mapped: Iterable[str]) -> None:
        given = {in_english(name) for name in mapped}
        self._keys = given.union(*USUAL[kind][KEY_FIELD[kind]])
        self._known = given.union(*(rank for ranks in USUAL[kind].values() for rank in ranks))
        self._kind = kind

    def score(self, cells: Iterable[object]) -> tuple[bool, int, int]:
        """Greater for a row that is more like a header. Among equals, the first is the header."""
        names = {in_english(str(cell)[:200]) for cell in cells if cell is not None} - {""}
        has_key = any(stems(name, self._kind) & self._keys for name in names)
        known = len(names & self._known)
        return has_key, min(known, 2), 0 if has_key and known > 1 else len(names)
