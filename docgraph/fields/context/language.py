"""A document's language, as far as its dates, numbers and currencies depend on it."""

from collections import Counter

import regex

# Small words, and the words of an invoice, that few other languages have.
_WORDS = {
    "en": "the and of for with from this please thank you invoice receipt amount due payment tax",
    "de": "und der die das für mit von bitte vielen rechnung rechnungsdatum rechnungsnummer betrag"
    " summe gesamt gesamtbetrag rechnungsbetrag mwst ust zahlbar menge preis fällig vertrag gmbh",
    "fr": "les des du et pour avec vous merci facture montant tva ttc échéance quantité prix payer",
    "es": "el los las del por gracias factura fecha importe cantidad precio pago vencimiento",
    "it": "il della di che grazie fattura importo totale imponibile quantità prezzo scadenza",
    "pt": "não dos com obrigado fatura nota valor quantidade preço vencimento emissão pagamento",
    "nl": "het een voor bedankt factuur factuurdatum bedrag totaal btw aantal prijs vervaldatum",
    "sv": "och att för tack belopp summa förfallodatum fakturadatum betala antal",
    "da": "og af til tak beløb alt forfaldsdato fakturadato betaling dato",
    "no": "og av til takk beløp mva forfallsdato fakturadato betaling dato",
    "fi": "ja kiitos lasku laskun yhteensä alv eräpäivä päivämäärä hinta määrä",
    "pl": "się dla oraz razem zapłaty sprzedaży wystawienia kwota ilość wartość sprzedawca nabywca",
    "cs": "pro celkem úhradě splatnosti vystavení částka množství dodavatel odběratel dph daňový",
    "sk": "faktúra spolu celkom úhradu vystavenia množstvo dodávateľ odberateľ dph daňový",
    "hr": "račun računa ukupno iznos količina cijena pdv oib dospijeća izdavanja kupac platiti",
    "hu": "és az számla összesen összeg fizetendő áfa kelte határidő mennyiség vevő eladó dátum",
    "ro": "și pentru factură plată valoare cantitate preț furnizor cumpărător scadență",
    "tr": "ve için tarih tarihi toplam tutar kdv miktar fiyat ödenecek teşekkür",
    "id": "dan yang untuk tanggal faktur tagihan ppn kembali kembalian pajak terima kasih jumlah",
    "ms": "dan yang untuk tarikh invois resit cukai baki terima kasih jumlah",
    "vi": "và của ngày tháng năm hóa đơn tổng cộng tiền thuế",
    "ru": "и на от для счет счёт итого сумма оплате ндс всего дата договор",
    "uk": "і та від для рахунок разом сума сплати пдв всього дата договір",
    "bg": "и на от за фактура общо сума плащане ддс дата договор",
}
_VOCABULARIES = {language: frozenset(words.split()) for language, words in _WORDS.items()}
# In this order, as Japanese has Han characters too. Traditional Chinese has several currencies.
_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}円]",
    "ko": r"\p{Hangul}",
    "zh_Hant": r"[發額計號與為總價臺幣單據稅]",
    "zh": r"\p{Han}",
    "th": r"\p{Thai}",
    "el": r"\p{Greek}",
    "he": r"\p{Hebrew}",
    "ar": r"\p{Arabic}",
}
# OCR takes some of a masked number's stars for Han characters.
_MISREAD_STARS = regex.compile(r"\*\*\p{Han}{1,8}|\p{Han}{1,8}\*\*")
_LEAST_WORDS = 2
_LEAST_LETTERS = 4
_ENOUGH_TEXT = 20_000


def language_of(simple: str) -> str | None:
    """The language of a plain text, if it shows one."""
    simple = simple[:_ENOUGH_TEXT]
    if not simple.isascii():
        simple = _MISREAD_STARS.sub("", simple)
        for language, script in _SCRIPTS.items():
            if len(regex.findall(script, simple)) >= max(_LEAST_LETTERS, len(simple) / 100):
                return language
    counts = Counter(regex.findall(r"\p{L}+", simple))
    found = {
        language: shared
        for language, words in _VOCABULARIES.items()
        if len(shared := words & counts.keys()) >= _LEAST_WORDS
    }
    # A form in two languages has English as its second. Counting repeats keeps a long English
    # text from being taken for the language of a few names in it.
    weights = {
        language: sum(map(counts.__getitem__, words)) / (2 if language == "en" else 1)
        for language, words in found.items()
    }
    return max(weights, key=weights.__getitem__, default=None)
