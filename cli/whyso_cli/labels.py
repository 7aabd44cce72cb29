"""Hands the explanation service's translations of labels to the review service, which may not import it."""

from whyso_explain.wording.catalogue import built_in


def label_translations() -> dict[str, dict[str, str]]:
    """For each built-in language, its label for each English one."""
    return {
        language: {english: words.label for english, words in catalogue.aspects.items()}
        for language, catalogue in built_in().items()
    }
