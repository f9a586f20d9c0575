"""Write reviewclust/text/given_names.txt from the lists of the Faker package, which must be installed."""

import pkgutil
from importlib import import_module, metadata
from pathlib import Path

from faker.providers import person

from reviewclust.text.splitting import tokenise

ROOT = Path(__file__).parents[1]
SHORTEST = 3


def given_names() -> set[str]:
    """Only from scripts with capitals. In the others nothing tells "beautiful" from a boy of that name."""
    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for attribute, listed in vars(provider).items():
            if attribute.startswith(("first_name", "first_romanized")) and isinstance(
                listed, tuple | list | dict
            ):
                names.update(name for name in listed if isinstance(name, str) and name.istitle())
    words = (tokenise(name) for name in names)
    return {word[0] for word in words if len(word) == 1 and len(word[0]) >= SHORTEST}


def main() -> None:
    faker = metadata.distribution("faker")
    licence = faker.read_text("licenses/LICENSE.txt") or faker.read_text("LICENSE.txt")
    assert licence
    credit = f"reviewclust/text/given_names.txt is drawn from Faker {faker.version}, https://github.com/joke2k/faker"
    (ROOT / "LICENSES/given-names-MIT.txt").write_text(f"{credit}\n\n{licence}", encoding="utf-8")
    (ROOT / "reviewclust/text/given_names.txt").write_text(" ".join(sorted(given_names())), encoding="utf-8")


if __name__ == "__main__":
    main()
