"""The closed classes of English words that the grammar looks for beside a term of the vocabulary."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FINITE = _words("is was are were")
HAVING = _words("has had have offer offered")
ALTERNATIVE = _words("or nor")
DEFINITE = _words("the this that these those their")
DETERMINERS = DEFINITE | _words("your our my some more a an it them up")
RELATIVE = _words("which where")
THIS_ITEM = _words("this these here")
NEW_SUBJECT = THIS_ITEM | _words("i we i'm i've the so now a an our my")
ADVERBS = _words("really just definitely also seriously probably certainly perhaps maybe do")
ASKING = _words("please pls plz kindly should must could can ought")
NEEDING = _words("need needs needed have has ought time")
NOT_COMPARATIVE = _words("super clever proper tender bitter eager sheer killer winner bother disaster")
ENTHUSING = _words("recomend praise thank say speak stress rate compliment comend emphasize emphasise")
QUESTIONING = FINITE | _words("not do does did can could would will should where what why how who")
ORDERING = _words("be bring buy get give hire install invest keep make provide put serve use")
COMPARING = _words("than to with like over")
DENYING = _words("no not never nothing")
ABOUT = _words("about with regarding from")
TIMES = _words("night day morning evening afternoon visit stay trip week minute meal")
