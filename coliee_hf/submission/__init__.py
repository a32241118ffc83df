"""The organisers' files of answers: writing, reading, checking and packing them."""
