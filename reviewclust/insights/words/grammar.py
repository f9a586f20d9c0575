"""The little grammar that tells a thing from a verdict on it, for the commonest languages of reviews."""

from dataclasses import astuple, dataclass

from reviewclust.text.tokens import fold


@dataclass(frozen=True)
class Cues:
    """Each is a list of words, parted by spaces."""

    articles: str = ""  # stand before a thing
    pointers: str = ""  # stand before what is being reviewed: "this hotel"
    predicates: str = ""  # stand after a thing
    degrees: str = ""  # stand before a quality
    verdicts: str = ""  # could be said of anything
    vague: str = ""  # pass for things by their grammar, but name no topic
    particles: str = ""  # syllables that are part of no word


_CUES = {
    "en": Cues(
        articles="the a an my our their its your his her",
        pointers="this these",
        predicates="is was are were wasn't isn't",
        degrees="very so too really extremely quite super absolutely pretty most",
        verdicts="good great nice excellent amazing awesome wonderful fantastic perfect lovely beautiful "
        "gorgeous pretty cute fine decent superb outstanding exceptional fabulous best better bad poor "
        "terrible horrible awful pathetic worst worse average love loved favorite favourite disappointed "
        "disappointing disappointment recommend recommended highlight downside drawback shame pleasure "
        "compliment complement well",
        vague="thing way time fact end lot bit little tad ton few couple day night week year month morning "
        "evening afternoon weekend monday tuesday wednesday thursday friday saturday sunday one part rest "
        "reason point kind sort type problem issue complaint experience review reviewer rating star opinion "
        "first second third last next previous same only other whole entire complete total overall right "
        "wrong usual real extra own future past moment everything nothing something anything someone "
        "everyone negative positive surprise expectation idea people person stuff today visit stay trip "
        "world lack sense level result chance item option husband wife friend daughter son guy lady girl "
        "woman man",
    ),
    "fr": Cues(
        articles="le la les l' du des au aux un une mon ma mes notre nos leur leurs votre vos",
        pointers="ce cet cette ces",
        predicates="est sont était étaient",
        degrees="très tres trop vraiment assez si plutôt",
        verdicts="bon bonne bien excellent excellente parfait super top meilleur meilleure mieux mauvais "
        "mauvaise nul nulle pire satisfait satisfaite déçu déçue recommande déconseille fuir honte merci",
        vague="chose fois temps fait fin jour journée semaine mois an année moment matin soir part suite cas "
        "problème probleme souci avis expérience étoile premier première dernier dernière même meme autre "
        "moindre monde instant ensemble point peu niveau final coup reste gens personne bout fur passé "
        "contraire lieu besoin raison exemple partie prise situation",
    ),
    "de": Cues(
        articles="der die das dem den des ein eine einen einem im am zum zur vom beim mein meine unser unsere",
        pointers="dieser diese dieses diesem diesen",
        predicates="ist sind war waren",
        degrees="sehr zu so ziemlich wirklich total echt ganz",
        verdicts="gut gute guter gutes toll tolle super top perfekt beste besten schlecht schlechte "
        "schlechter zufrieden enttäuscht enttäuschung katastrophe",
        vague="ding sache zeit mal tag tage tagen woche monat jahr jahre jahren ende problem erfahrung stern "
        "sterne bewertung erste ersten ganze ganzen einzige andere anderen nächsten fall bisschen paar",
    ),
    "es": Cues(
        articles="el la los las del al un una mi mis su sus nuestro nuestra",
        pointers="este esta estos estas",
        predicates="es son era fue está estaba",
        degrees="muy tan demasiado bastante",
        verdicts="buen bueno buena bien excelente genial perfecto mejor mal malo mala peor pésimo horrible",
        vague="cosa vez veces tiempo día semana mes año final problema experiencia estrella opinión verdad "
        "único única primera primer mismo misma otro otra momento caso poco",
    ),
    "it": Cues(
        articles="il lo la l' i gli le un una del della dell' al alla mio mia nostro nostra",
        pointers="questo questa questi queste quest'",
        predicates="è sono era erano",
        degrees="molto troppo davvero abbastanza",
        verdicts="buon buono buona bene ottimo ottima perfetto migliore male pessimo pessima peggiore",
        vague="cosa volta tempo giorno settimana mese anno fine problema esperienza stelle prima primo "
        "unico unica stesso stessa resto fatto momento caso po",
    ),
    "pt": Cues(
        articles="o a os as um uma do da dos das ao meu minha nosso nossa",
        pointers="este esta esse essa deste desta desse dessa",
        predicates="é são era foi estava",
        degrees="muito tão bem super",
        verdicts="bom boa ótimo ótima excelente perfeito melhor ruim péssimo péssima horrível pior recomendo",
        vague="coisa vez tempo dia semana mês ano final problema experiência estrela único única primeira "
        "primeiro mesmo mesma outro outra momento caso pouco",
    ),
    "nl": Cues(
        articles="de het een mijn onze hun",
        pointers="deze dit",
        predicates="is zijn was waren",
        degrees="erg heel zeer te echt",
        verdicts="goed goede prima top perfect geweldig beste slecht slechte tevreden aanrader",
        vague="ding keer tijd dag week maand jaar einde probleem ervaring sterren eerste enige hele rest beetje",
    ),
    "ru": Cues(
        pointers="этот эта это этом этой эту этого",
        predicates="очень был была было были",
        degrees="очень слишком довольно самый",
        verdicts="хороший хорошая хорошее хорошие хорошо отличный отличная отличное отличные отлично супер "
        "плохой плохая плохое плохо ужасный ужасная ужасное ужасно рекомендую понравилось спасибо",
        vague="раз время день дня неделю месяц год проблема отзыв звезд вещь",
    ),
    "zh": Cues(
        articles="的",
        pointers="这 这个 这款 这家 这部 这本 这台 款 台",
        predicates="很 也 都 非常 不错 太 比较 还 挺 真 特别 超级 一般 好 有点 超 方面 快 慢 差 大 小 高",
        degrees="很 非常 太 比较 挺 特别 超级 有点 不 超 更 最 十分 蛮 相当",
        verdicts="不错 满意 喜欢 好评 差评 垃圾 失望 推荐 值得 给力 完美 一般 后悔",
        vague="东西 感觉 觉得 问题 总体 整体 其他 其它 方面 评价 体验 一直 目前 现在 已经 确实 效果 以后 "
        "之前 之后 一点 一下 一次 每次 几次 应该 简直 刚刚 今天 昨天 地方 原因 时间 商品 产品 看着 起来 一星 "
        "根本 完全",
        particles="的 了 很 也 都 是 我 你 他 她 就 和 吧 啊 呢 吗 呀 哦 挺 太 又",
    ),
    "ja": Cues(
        pointers="この",
        predicates="が は も",
        degrees="とても",
        verdicts="最高 最悪 満足 残念",
        particles="の が は も を に と で",
    ),
}


def cues_of(languages: list[str]) -> Cues:
    """Those of all these languages together, folded."""
    known = [astuple(_CUES[language]) for language in languages if language in _CUES]
    return Cues(*(fold(" ".join(lists)) for lists in zip(*known, strict=True)))
