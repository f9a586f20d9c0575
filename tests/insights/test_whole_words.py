import numpy as np

from reviewclust.arrow import strings
from reviewclust.insights.words.whole_words import WholeWords
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import read_stream


def read(texts, particles=(), is_evidence=None):
    is_evidence = np.ones(len(texts), bool) if is_evidence is None else is_evidence
    return WholeWords(read_stream(strings(texts), TextSettings(), lines=True), particles, is_evidence)


def written(n_texts):
    words = (
        "垃圾 满意 服务 质量 快 的 很 差 遥控器 包装 颜色 物美价廉 空调 昨天 朋友 客厅 价格 尺寸 夏季 楼房"
    )
    return np.random.default_rng(0).choice(words.split(), (n_texts, 6))


def test_syllables_that_keep_together_become_words():
    texts = written(400)
    words = read(["".join(text) for text in texts], particles=["的", "很"])
    assert [words.spellings[word] for word in words.ids] == texts.ravel().tolist()


def test_a_stock_text_does_not_glue_its_words_together():
    texts = [*map("".join, written(400)), *["满意服务"] * 3000]
    words = read(texts, is_evidence=np.arange(len(texts)) <= 400)
    assert {"满意", "服务"} <= set(words.spellings)
    assert "满意服务" not in words.spellings


def test_the_order_of_spellings_does_not_depend_on_what_was_read_before():
    read(["zebroid yonderly xeric"])
    words = read(["xeric yonderly", "zebroid xeric"])
    assert words.spellings == ["xeric", "yonderly", "zebroid"]
    assert words.ids.tolist() == [0, 1, 2, 0]
