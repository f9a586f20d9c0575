"""The sample as whole words, their forms and their vectors, from which synonym sets and topics start."""
