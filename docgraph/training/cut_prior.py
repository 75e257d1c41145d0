"""What a gap's evidence weighs, in log odds of a cut, before any training document is seen."""

PRIOR = {
    "constant": 0.5,
    # Page numbers
    "number_follows": -2.5,
    "bare_number_follows": -3.0,
    "page_one": 4.0,
    "bare_one": 1.5,
    "later_page": -2.0,
    "bare_later": -1.5,
    "second_page": -1.0,
    "last_page": 3.0,
    "pages_to_come": -2.5,
    "numbers_stop": 0.5,
    # Running text
    "cut_short": -1.0,
    "starts_lower": -1.5,
    "sentence_runs_on": -1.5,
    "continued": -3.0,
    "section_follows": -2.0,
    "later_section": -1.0,
    "room_above_prose": -0.5,
    "short_before": -0.5,
    "short_after": -1.5,
    "title": 1.0,
    # Shared text
    "long_words": -1.0,
    "head_recalls": -1.0,
    "codes": -0.5,
    # Shared places
    "codes_kept": -0.5,
    "codes_changed": 1.5,
    "form_filled_anew": 3.0,
    "header_repeated": -3.0,
    # Appearance
    "other_paper": 2.5,
    "other_origin": 1.0,
    "other_height": 0.5,
    "other_pitch": 1.5,
    "other_left": 0.5,
    # Likeness to the training documents' first and last pages
    "opens": 3.5,
    "closes": 1.0,
    "look": -1.0,
}
