// What a running model shows of itself: the lines of Print nodes, and times for profiles.

#include "runtime/formats.h"
#include "runtime/program.h"
#include "runtime/system.h"

enum {
  /// The significant digits of a float, as in C's %g.
  kShownDigits = 6,
  /// The exact value of a double has at most 767.
  kMaxDigits = 768,
};

static void printText(const char *text) {
  size_t bytes = 0;
  while (text[bytes])
    ++bytes;
  logWrite(text, bytes);
}

/// With zeros in front, up to `digits`. The last `decimals` of those follow a point.
static void printDecimal(uint64_t value, int digits, int decimals) {
  char text[sizeof "18446744073709551615."];
  char *start = text + sizeof text;
  for (int place = 0; value != 0 || place < digits; ++place, value /= 10) {
    if (place != 0 && place == decimals)
      *--start = '.';
    *--start = (char)('0' + value % 10);
  }
  logWrite(start, (size_t)(text + sizeof text - start));
}

static void printUnsigned(uint64_t value) { printDecimal(value, 1, 0); }

static void printSigned(int64_t value) {
  printText(value < 0 ? "-" : "");
  printUnsigned(value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/// Rounds a magnitude to `kShownDigits`, ties to even. It is the result times ten to `*power`.
static uint32_t toDecimal(struct Number number, int *power) {
  uint8_t digits[kMaxDigits]; // The least significant comes first.
  int count = 0;
  for (uint64_t rest = number.significand; rest != 0; rest /= 10)
    digits[count++] = rest % 10;
  // To halve is to multiply by five and move the point.
  int factor = number.exponent < 0 ? 5 : 2;
  *power = number.exponent < 0 ? number.exponent : 0;
  for (int times = __builtin_abs(number.exponent); times > 0; --times) {
    for (int i = 0, carry = 0; i < count || carry != 0; ++i, carry /= 10) {
      if (i == count)
        digits[count++] = 0;
      carry += digits[i] * factor;
      digits[i] = (uint8_t)(carry % 10);
    }
  }

  int dropped = count > kShownDigits ? count - kShownDigits : 0;
  uint32_t kept = 0;
  for (int i = count; i-- > dropped;)
    kept = kept * 10 + digits[i];
  bool breaksTieUpwards = kept % 2 != 0;
  for (int i = 0; i + 1 < dropped; ++i)
    breaksTieUpwards |= digits[i] != 0;
  *power += dropped;
  return kept + (dropped != 0 && digits[dropped - 1] + breaksTieUpwards > 5);
}

/// As C's %g does.
static void printFloat(uint64_t bits, struct Format format) {
  struct Number number = decode(bits, format);
  printText(number.isNegative ? "-" : "");
  if (!number.isFinite || number.significand == 0) {
    printText(number.isFinite ? "0" : number.significand == 0 ? "inf" : "nan");
    return;
  }
  int power = 0;
  uint32_t value = toDecimal(number, &power);
  for (; value % 10 == 0; value /= 10)
    ++power;
  int leading = power;
  for (uint32_t rest = value; rest >= 10; rest /= 10)
    ++leading;

  if (leading < -4 || leading >= kShownDigits) {
    printDecimal(value, 1, leading - power);
    printText(leading < 0 ? "e-" : "e+");
    printDecimal((uint64_t)__builtin_abs(leading), 2, 0);
    return;
  }
  for (; power > 0; --power)
    value *= 10;
  printDecimal(value, 1 - power, -power);
}

static void printElement(const void *elements, ingot_type type, size_t i) {
  switch (type) {
  case INGOT_INT8:
    printSigned(((const int8_t *)elements)[i]);
    break;
  case INGOT_INT16:
    printSigned(((const int16_t *)elements)[i]);
    break;
  case INGOT_INT32:
    printSigned(((const int32_t *)elements)[i]);
    break;
  case INGOT_INT64:
    printSigned(((const int64_t *)elements)[i]);
    break;
  case INGOT_BOOL:
  case INGOT_UINT8:
    printUnsigned(((const uint8_t *)elements)[i]);
    break;
  case INGOT_UINT16:
    printUnsigned(((const uint16_t *)elements)[i]);
    break;
  case INGOT_UINT32:
    printUnsigned(((const uint32_t *)elements)[i]);
    break;
  case INGOT_UINT64:
    printUnsigned(((const uint64_t *)elements)[i]);
    break;
  case INGOT_FLOAT16:
    printFloat(((const uint16_t *)elements)[i], kHalf);
    break;
  case INGOT_BFLOAT16:
    printFloat((uint32_t)((const uint16_t *)elements)[i] << 16, kSingle);
    break;
  case INGOT_FLOAT32:
    printFloat(((const uint32_t *)elements)[i], kSingle);
    break;
  case INGOT_FLOAT64:
    printFloat(((const uint64_t *)elements)[i], kDouble);
    break;
  }
}

void printStart(const char *message) {
  logLock();
  printText(message);
}

void printTensor(const void *elements, ingot_type type, size_t count, size_t shown) {
  printText("[");
  for (size_t i = 0; i < shown; ++i) {
    printText(i > 0 ? " " : "");
    printElement(elements, type, i);
  }
  printText(shown < count ? "...]" : "]");
}

void printEnd(void) {
  printText("\n");
  logUnlock();
}

void timerAdd(struct Timer *timers, size_t index, int64_t nanoseconds, int64_t work) {
  timers[index].nanoseconds += nanoseconds;
  timers[index].runs += 1;
  timers[index].work += work;
}
