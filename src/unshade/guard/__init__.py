"""The few-shot detector that stops lettering being taken for shadow: arrays in, arrays out."""
