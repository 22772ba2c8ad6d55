# cmake -DINPUT=file -DOUTPUT=file.inc -P Embed.cmake: writes a file's bytes as a C string literal.

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
file(WRITE ${OUTPUT} "\"${escapes}\"\n")
