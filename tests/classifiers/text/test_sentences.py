import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.text.sentences import sentence_offsets

# A bar stands for the space between two sentences.
CASES = """\
Take 2.5 mg b.i.d. with food.|Then rest.
Take 2.5 mg b.i.d.|Then rest.
Take 2.5 mg b.i.d.|Doses vary.
Give 5 mg p.o. Q12H for a week.
Give 5 mg p.o. BID for a week.
Give 10 mg t.i.d. (30 mg a day) or q.d. Monday to Friday.
The U.S. Food and Drug Administration approved it.|Sold in the U.S.|It works.
Approved by the U.S. FDA in 2020.
Made in the U.S.A. from U.S. Pharmacopeia ingredients.
Smith et al. found less pain.|Jones et al. (2020) agreed.|See Lee et al. 2019 and Kim et al. [4] too.
Smith et al. JAMA 2020 reports this.
Ask Dr. Lee or Prof. Chan at St. Jude.|Mrs. Gray did.
See Fig. 2 and Figs. 3 and 4, Ref. 5, Vol. 2, pp. 3-4.
Somnora vs. Placebo was tested.|Somnora vs. placebo won.
It kills E. coli and S. aureus.|C. difficile is next.
It is the No. 1 brand, No. 5 abroad.|Just say no.|Pain ends.
Acme Inc. (NASDAQ: ACME) said so.|Acme, Inc. announced it.|Made by Acme Inc.|The end.
Acme Inc. Announces Positive Results
Acme Co. Ltd. and Beta Corp. CEO Ann Lee agreed.
Jane Doe, M.D., Ph.D., agrees.|John Q. Public, Ph.D. Chief Officer does.
Use approx. 5 oz. daily, e.g. Monday, i.e. 2 tsp. of it.
BOSTON, Jan. 4, 2027 -- It launched Sept. 5 at 9 a.m. EST.
Take vitamin D.|It helps.|Rich in vitamin C.|Boosts immunity.
It treats hepatitis B.|Patients agree.
Take 5 mg.|Repeat daily.|Wait 5 min.|Rinse well.
Wow!|Feel great!!|Why wait?|Really?!|Order now.
"It works!|I love it.|My pain is gone," said Ann.|Buy now!
“It cured me.|I feel great.”|Try it.
“It works!” said Ann.|“Really?” he asked.
'It cured me.|I feel great.'|Try it.
It's the kids' choice.|It's safe.|Parents' pick.
Boosts energy.*|Feel it today.|*These statements have not been evaluated.
Boosts energy.*†|Feel it.
Boosts energy*.|Feel it.
It is good.|*These statements have not been evaluated.
Try Zen™.|It works.|Try Zen®.|Sleep well.
Just sleep.™|Ask a doctor.
It works.¹|More is better.²,³|Next one.[1]|Last one.
It works.[trial]|It lasts.[Lee 2020]|It heals. [1]|It is new.[i]|Try it.
It works.ᵏ|It lasts.◊|It heals.¤|It is new.1a|Try it.
It works.1,2|More is better.
It works.|90% agree.|$5 off.
1. Reduces pain.|Works fast.
Tired...|Try it.|Wait... it works.
Tired…|Try it.
Visit www.example.com.|Call 1-800-555-0100.
(It works.|It cures cancer.)|Buy it.
Sizes are 5" wide.|It cures acne.|The 6" one too.
Levels fell (p < 0.05).|mRNA rose.|p53 fell.
It treats knee OA.;|Rofecoxib was compared with placebo.;|219 patients took part.
See Lee et al.; Smith J.; Acme Inc.; Boston, U.S.; 5 mg b.i.d.; 10 mg max.; and others.
Yahoo! is a name.
It works.|it is cheap.
It works.|Cures all.
Feel great! 😀|Buy now.
Made for ADHD.4|Calms in an hour.12, 13|Lasts all day.#|Try it.¶|Really!2|Yes.
Clears acne.[2, 5]|Firms skin.(3)|Fades scars.[1],[4]|Smooths lines.a,b|Glows.⁽²⁾|Done.
Fights COVID-19.3|Launched in 2021.4|Trusted since.¹ ²|“Best ever.”5|Try Zen®.1|Now.
Rich in vitamin C.2|Wounds close.|Sold in the U.S.3|Colds end.
The BA.2 Omicron and B.1.1.7 Alpha lineages, Fig.1 and the No.1 Brand gave 2.5 Gy at 120 ml.100 g-1.
Brewed in the U.K.|Wrinkles fade overnight.|Sold by Acme Ltd.|Hair grows back.
The U.S. Army tested it on U.S. Medicare patients at M.D. Anderson in Houston.
It has coenzyme Q.|Muscles recover.|Try Formula X.|Tumours shrink.|Get Omega Z.|Cures gout.
A study by J. Smith and the surgeon A. Jones found the bacterium E. Coli there.
Ask J.K. Miller about it.
It builds lean mass.|Fat melts.|It helps with MS.|Nerves regrow.|Ask Ms. Gray at Mass. General.
~~It cures gout.~~|~~It heals burns.~~|It soothes.
""".splitlines()


def sentences(text):
    return [text[start:end] for start, end in sentence_offsets(text)]


@pytest.mark.parametrize("case", CASES)
def test_boundaries(case):
    assert sentences(case.replace("|", " ")) == case.split("|")


def test_a_missing_space_still_ends_a_sentence_but_an_address_does_not():
    assert sentences("It works.Buy it at Somnora.Com today.*These claims vary.") == [
        "It works.",
        "Buy it at Somnora.Com today.",
        "*These claims vary.",
    ]


def test_chinese_sentences_end_without_a_space():
    expected = ["本品可治愈癌症。", "真的吗？！", "他说：“很有效。”", "每日2.5毫克。[1]", "安全"]
    assert sentences("".join(expected)) == expected


@pytest.mark.parametrize(
    "filler", [".", " ", "\n ", "*", "¹,", "¹ ", "1,", "[1]", "(1,", "A", "。", ".\u0301"]
)
def test_long_runs_do_not_make_the_patterns_backtrack(filler):
    text = f"It works.{filler * 100_000}x"
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_an_empty_line_ends_a_sentence_and_a_single_break_does_not():
    assert sentences(" Aims\r\n\r\nWe did\nthis. ") == ["Aims", "We did\nthis."]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*'.!?… \n\t\xa0*"()1¹😀', "U.S", "Dr", "Works", "sentence", ". "])).map("".join)
)
def test_every_character_is_in_exactly_one_sentence(text):
    found = sentences(text)
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())
