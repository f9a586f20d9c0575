"""The little grammar that tells a thing from a verdict on it, in the languages that reviews most often have."""

from dataclasses import dataclass, fields
from functools import cache

from reviewclust.text.tokens import fold


@dataclass(frozen=True)
class Cues:
    """Words, parted by spaces."""

    articles: str = ""  # stand before a thing
    pointers: str = ""  # stand before what is being reviewed: "this hotel"
    predicates: str = ""  # stand after a thing
    degrees: str = ""  # stand before a quality
    vague: str = ""  # pass for things by their grammar, but name no topic
    particles: str = ""  # syllables that are part of no word


_CUES = {
    "en": Cues(
        articles="the a an my our their its your his her",
        pointers="this these",
        predicates="is was are were wasn't isn't",
        degrees="very so too really extremely quite super absolutely pretty most",
        vague="thing way time fact end lot bit day night week year month one ones part rest reason point kind "
        "sort type problem issue complaint experience review reviewer rating star opinion first second third "
        "last next same only other best worst most whole entire overall right wrong usual own favorite "
        "favourite top-notch future past moment morning evening afternoon everything nothing something "
        "anything someone everyone downside drawback negative positive highlight surprise disappointment "
        "expectation case idea one's others people person stuff today visit stay trip life world",
    ),
    "fr": Cues(
        articles="le la les l' du des au aux mon ma mes notre nos leur leurs votre vos un une",
        pointers="ce cet cette ces",
        predicates="est sont était étaient",
        degrees="très tres trop vraiment assez si plutôt",
        vague="chose fois temps fait fin jour journée semaine mois an année moment part suite cas problème "
        "probleme souci soucis avis expérience étoile premier première dernier dernière même meme autre "
        "meilleur meilleure pire moindre monde instant ensemble point peu niveau final coup reste gens "
        "personne bout fur passé contraire top",
    ),
    "de": Cues(
        articles="der die das dem den des im am zum zur vom beim mein meine meinen unser unsere",
        pointers="dieser diese dieses diesem diesen",
        predicates="ist sind war waren",
        degrees="sehr zu so ziemlich wirklich total echt ganz",
        vague="ding sache zeit mal tag tage tagen woche monat jahr jahre jahren ende problem erfahrung stern "
        "sterne bewertung erste ersten beste besten ganze ganzen einzige andere anderen nächsten fall",
    ),
    "es": Cues(
        articles="el la los las del al mi mis su sus nuestro nuestra",
        pointers="este esta estos estas",
        predicates="es son era fue está estaba",
        degrees="muy tan demasiado bastante",
        vague="cosa vez veces tiempo día semana mes año final problema experiencia estrella opinión verdad "
        "mejor peor único única primera primer mismo misma otro otra momento caso",
    ),
    "it": Cues(
        articles="il lo la l' i gli le del della dell' al alla mio mia nostro nostra",
        pointers="questo questa questi queste quest'",
        predicates="è sono era erano",
        degrees="molto troppo davvero abbastanza",
        vague="cosa volta tempo giorno settimana mese anno fine problema esperienza stelle prima primo "
        "migliore peggiore unico unica stesso stessa resto fatto momento caso",
    ),
    "pt": Cues(
        articles="o a os as do da dos das ao meu minha nosso nossa",
        pointers="este esta esse essa deste desta desse dessa",
        predicates="é são era foi estava",
        degrees="muito tão bem super",
        vague="coisa vez tempo dia semana mês ano final problema experiência estrela melhor pior único única "
        "primeira primeiro mesmo mesma outro outra momento caso",
    ),
    "nl": Cues(
        articles="de het mijn onze hun",
        pointers="deze dit",
        predicates="is zijn was waren",
        degrees="erg heel zeer te echt",
        vague="ding keer tijd dag week maand jaar einde probleem ervaring sterren eerste beste enige hele rest",
    ),
    "zh": Cues(
        articles="的",
        pointers="这 这个 这款 这家 这部 这本 这台",
        predicates="很 也 都 非常 不错 太 比较 还 挺 真 特别 超级 一般 不 好 有点 超 方面",
        degrees="很 非常 太 比较 挺 特别 超级 有点 不 超 更 最 十分 蛮 相当",
        vague="东西 感觉 问题 总体 整体 真的 其他 其它 方面 评价 好评 差评 体验 一直 目前 现在 已经 确实 效果",
        particles="的 了 很 也 都 是 我 你 他 她 就 和 吧 啊 呢 吗 呀 哦 挺 太 又",
    ),
    "ja": Cues(predicates="が は も", pointers="この", degrees="とても", particles="の が は も を に と で"),
}


@cache
def cue_words(languages: tuple[str, ...]) -> dict[str, frozenset[str]]:
    """By field of `Cues`, the folded words of all these languages."""
    known = [_CUES[language] for language in languages if language in _CUES]
    return {
        field.name: frozenset(fold(word) for cues in known for word in getattr(cues, field.name).split())
        for field in fields(Cues)
    }
