"""Reviews a second that the model miner reads on one core, beside the same encoder under torch.

make bench-model [REVIEWS=file DOMAIN=file]
"""

import sys
import time
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from tools.benchmarks.figures import Figure
from whyso.events import Review
from whyso.model.domain import load_domain
from whyso_demo import sample
from whyso_demo.sample.reviews import review_events
from whyso_import import read_reviews
from whyso_reviews.miners.model.download import TOKENIZER, WEIGHTS, published_folder
from whyso_reviews.miners.model.loading import load_encoder
from whyso_reviews.miners.model.miner import ModelMiner
from whyso_reviews.miners.model.sentences import sentences_of
from whyso_reviews.processor import REVIEWS_AT_ONCE
from whyso_reviews.text import text_of

REVIEWS = 500
SENTENCES_A_BATCH = 32
"""The default of sentence-transformers."""


def under_torch():
    """A function that only encodes reviews' sentences, in float32 and sorted by length."""
    folder = published_folder(None)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / TOKENIZER), pad_token="<pad>")
    weights = load_file(folder / WEIGHTS)
    words, width = weights["embeddings.word_embeddings.weight"].shape
    model = BertModel(BertConfig(vocab_size=words, hidden_size=width, intermediate_size=4 * width)).eval()
    model.load_state_dict({name: weights[name] for name in model.state_dict()})

    @torch.inference_mode()
    def encode(reviews):
        sentences = {sentence.text for review in reviews for sentence in sentences_of(text_of(review))}
        ordered = sorted(sentences, key=len)
        for first in range(0, len(ordered), SENTENCES_A_BATCH):
            model(**tokenizer(ordered[first : first + SENTENCES_A_BATCH], padding=True, return_tensors="pt"))

    return encode


def sample_reviews():
    for event in review_events(sample.today()):
        yield Review(review_id=event["review_id"], item_id=event["item_id"], text=event["text"])


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, help="by default, those of the demo")
    parser.add_argument("--domain", default=sample.DOMAIN)
    options = parser.parse_args()
    torch.set_num_threads(1)
    reviews = list(islice(read_reviews(options.reviews) if options.reviews else sample_reviews(), REVIEWS))
    readers = ModelMiner(load_domain(options.domain), lambda: load_encoder(None)).mine, under_torch()
    seconds = dict.fromkeys(readers, 0)
    for read in readers:
        read(reviews[:10])
    # The two take turns, so that both meet the same load.
    for first in range(0, len(reviews), REVIEWS_AT_ONCE):
        for read in readers:
            began = time.process_time()
            read(reviews[first : first + REVIEWS_AT_ONCE])
            seconds[read] += time.process_time() - began
    ours, theirs = (len(reviews) / spent for spent in seconds.values())
    figure = Figure("Reviews that the model reads a CPU second", "", ours, "under torch", theirs, at_least=2)
    print(figure)
    sys.exit(not figure.is_met)


if __name__ == "__main__":
    main()
