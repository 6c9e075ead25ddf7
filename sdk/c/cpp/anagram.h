#pragma once

#include <string_view>

// Emits a word under a key that all its anagrams share.
void emit_anagram(std::string_view word);
