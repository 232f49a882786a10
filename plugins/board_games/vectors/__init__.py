"""Bitboards as types of numba, written as LLVM code. A game needs to know none of this."""
