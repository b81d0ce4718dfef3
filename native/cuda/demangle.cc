#include "cuda/demangle.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace gpu_tracer::cuda {
namespace {

// A substitution repeats an earlier part, so without a limit a short name could stand for gigabytes.
constexpr size_t kMostListBytes = 8192;
constexpr size_t kMostDepth = 128;

struct Abbreviation {
  std::string_view code;
  std::string_view text;
};

constexpr Abbreviation kPlainTypes[] = {
    {"v", "void"},      {"w", "wchar_t"},        {"b", "bool"},
    {"c", "char"},      {"a", "signed char"},    {"h", "unsigned char"},
    {"s", "short"},     {"t", "unsigned short"}, {"i", "int"},
    {"l", "long"},      {"j", "unsigned int"},   {"m", "unsigned long"},
    {"x", "long long"}, {"n", "__int128"},       {"y", "unsigned long long"},
    {"f", "float"},     {"d", "double"},         {"o", "unsigned __int128"},
    {"z", "..."},       {"e", "long double"},    {"g", "__float128"},
    {"Dh", "half"},     {"DF16_", "_Float16"},   {"DF16b", "std::bfloat16_t"},
    {"Da", "auto"},     {"Di", "char32_t"},      {"Dn", "decltype(nullptr)"},
    {"Du", "char8_t"},  {"Ds", "char16_t"},      {"Dc", "decltype(auto)"}};
constexpr Abbreviation kStandardNames[] = {{"Sa", "std::allocator"}, {"Sb", "std::basic_string"},
                                           {"Ss", "std::string"},    {"Si", "std::istream"},
                                           {"So", "std::ostream"},   {"Sd", "std::iostream"}};
constexpr Abbreviation kQualifiers[] = {{"K", " const"}, {"V", " volatile"}, {"r", " restrict"}};
constexpr Abbreviation kIndirections[] = {{"P", "*"}, {"R", "&"}, {"O", "&&"}};
constexpr Abbreviation kIntegerSuffixes[] = {{"i", ""},   {"j", "u"},  {"l", "l"},
                                             {"m", "ul"}, {"x", "ll"}, {"y", "ull"}};
constexpr Abbreviation kUnaryOperators[] = {{"ad", "&"}, {"de", "*"}, {"ng", "-"},       {"ps", "+"},
                                            {"nt", "!"}, {"co", "~"}, {"sz", "sizeof "}, {"sZ", "sizeof..."}};
constexpr Abbreviation kBinaryOperators[] = {
    {"pl", "+"}, {"mi", "-"},  {"ml", "*"},  {"dv", "/"},  {"rm", "%"},  {"an", "&"},
    {"or", "|"}, {"eo", "^"},  {"ls", "<<"}, {"rs", ">>"}, {"eq", "=="}, {"ne", "!="},
    {"lt", "<"}, {"gt", ">"},  {"le", "<="}, {"ge", ">="}, {"aa", "&&"}, {"oo", "||"},
    {"cm", ","}, {"ix", "[]"}, {"aS", "="},  {"dt", "."},  {"pt", "->"}};

// A function or an array has text on both sides of a "*": "void " and "(int)".
struct Type {
  std::string before;
  std::string after{};
};
// One type or value, or all those of a pack.
using Types = std::vector<Type>;

std::string join(const Types& types) {
  std::string text;
  for (const Type& type : types) text.append(text.empty() ? "" : ", ").append(type.before).append(type.after);
  return text;
}

void addIndirection(Type& type, const std::string& sign) {
  const bool isReference = !type.before.empty() && type.before.back() == '&';
  if (isReference && sign == "&&") return;
  if (isReference && sign == "&") type.before.erase(type.before.find_last_not_of('&') + 1);
  if (!type.after.empty() && type.after.front() != ')') {
    type.before += '(';
    type.after.insert(0, type.after.front() == '[' ? ") " : ")");
  }
  type.before += sign;
}

// Each of its functions reads the production of the ABI's grammar that has the same name.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  std::string read() {
    try {
      expect("_Z");
      return encoding(true);
    } catch (const std::logic_error&) {
      return bestSoFar_;
    }
  }

 private:
  struct Name {
    std::string text;
    // Those at its end. Only a function that has them has its return type in its encoding.
    std::optional<std::vector<Types>> arguments{};
    std::string qualifiers{};
  };

  class Nesting {
   public:
    explicit Nesting(size_t& depth) : depth_(depth) { require(++depth_ <= kMostDepth); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { depth_--; }

   private:
    size_t& depth_;
  };

  static void require(bool condition) {
    if (!condition) throw std::invalid_argument("unknown mangling");
  }
  bool isAt(std::string_view code) const { return rest_.substr(0, code.size()) == code; }
  bool isAtDigit() const { return !rest_.empty() && std::isdigit(static_cast<uint8_t>(rest_.front())) != 0; }
  bool take(std::string_view code) {
    if (!isAt(code)) return false;
    rest_.remove_prefix(code.size());
    return true;
  }
  void expect(std::string_view code) { require(take(code)); }
  template <size_t Count>
  std::optional<std::string> takeOneOf(const Abbreviation (&table)[Count]) {
    for (const auto& [code, text] : table) {
      if (take(code)) return std::string(text);
    }
    return std::nullopt;
  }
  std::string takeText(size_t length) {
    require(length <= rest_.size());
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return text;
  }
  std::string takeUpTo(char end) {
    std::string text = takeText(rest_.find(end));
    rest_.remove_prefix(1);
    return text;
  }
  std::string digits() { return takeText(std::min(rest_.find_first_not_of("0123456789"), rest_.size())); }
  // "_" is 0, and "0_" is 1.
  size_t index(int base = 10) { return take("_") ? 0 : std::stoul(takeUpTo('_'), nullptr, base) + 1; }

  Types remember(Types types) {
    if (join(types).size() > 2 * kMostListBytes) types = {{"..."}};
    return substitutions_.emplace_back(std::move(types));
  }

  std::string encoding(bool withReturnType) {
    const Nesting nesting(depth_);
    const Name function = name();
    const auto isAtEnd = [this] { return rest_.empty() || isAt("E") || isAt("."); };
    if (isAtEnd()) return function.text;
    if (depth_ == 1) bestSoFar_ = function.text + "(...)";
    const std::vector<Types> outerArguments = arguments_;
    if (function.arguments) arguments_ = *function.arguments;
    const std::string returned = function.arguments ? join(type()) + " " : "";
    const std::string list = parameters(isAtEnd);
    arguments_ = outerArguments;
    return (withReturnType ? returned : "") + function.text + list + function.qualifiers;
  }

  template <typename IsAtEnd>
  std::string parameters(IsAtEnd isAtEnd) {
    Types all;
    while (!isAtEnd()) {
      for (Type& each : type()) all.push_back(std::move(each));
    }
    const std::string text = join(all);
    return "(" + (text == "void" ? "" : text) + ")";
  }

  Name name() {
    if (take("N")) return nestedName();
    if (take("Z")) return localName();
    const bool isKnown = isAt("S") && !isAt("St");
    Name result{take("St") ? "std::" : ""};
    result.text += isKnown ? join(substitution()) : unqualifiedName();
    if (!isAt("I")) return result;
    if (!isKnown) remember({{result.text}});
    addArguments(result);
    return result;
  }

  Name nestedName() {
    Name result;
    while (const auto qualifier = takeOneOf(kQualifiers)) result.qualifiers.insert(0, *qualifier);
    if (const auto reference = takeOneOf(kIndirections)) result.qualifiers += " " + *reference;
    if (take("St")) result.text = "std";
    if (isAt("S")) result.text = join(substitution());
    if (isAt("T") || isAt("DT") || isAt("Dt")) result.text = join(isAt("T") ? remember(parameter()) : type());
    for (bool isConstructor = false; !take("E");) {
      if (take("M")) continue;
      if (isAt("I")) {
        addArguments(result);
      } else {
        isConstructor = isAt("C");
        result.text.append(result.text.empty() ? "" : "::").append(unqualifiedName());
        result.arguments.reset();
      }
      if (isConstructor) result.arguments.reset();
      if (!isAt("E")) remember({{result.text}});
    }
    return result;
  }

  Name localName() {
    const std::string function = encoding(false);
    expect("E");
    if (take("d")) index();
    Name result = name();
    result.text.insert(0, function + "::");
    // This only tells apart the entities of one function that have the same name.
    if (take("__")) takeUpTo('_');
    if (take("_")) takeText(1);
    return result;
  }

  std::string unqualifiedName() {
    take("L");
    std::string text = nameWithoutTags();
    while (take("B")) text += "[abi:" + sourceName() + "]";
    return text;
  }

  std::string nameWithoutTags() {
    if (isAtDigit()) return lastIdentifier_ = sourceName();
    if (take("Ut")) return "{unnamed type#" + std::to_string(index() + 1) + "}";
    if (take("Ul")) {
      const bool wasInLambda = std::exchange(isInLambda_, true);
      const std::string list = parameters([this] { return take("E"); });
      isInLambda_ = wasInLambda;
      return "{lambda" + list + "#" + std::to_string(index() + 1) + "}";
    }
    if (take("C1") || take("C2")) return lastIdentifier_;
    if (take("cl")) return "operator()";
    const auto sign = takeOneOf(kBinaryOperators);
    require(sign.has_value());
    return "operator" + sign.value_or("");
  }

  std::string sourceName() {
    const std::string text = takeText(std::stoul(digits()));
    return text.rfind("_GLOBAL__N", 0) == 0 ? "(anonymous namespace)" : text;
  }

  void addArguments(Name& name) {
    const bool isOutermost = depth_ == 1;
    if (isOutermost) bestSoFar_ = name.text + "<...>(...)";
    const std::string identifier = lastIdentifier_;
    expect("I");
    name.arguments.emplace();
    Types all;
    while (!take("E")) {
      const Types& added = name.arguments->emplace_back(argument());
      all.insert(all.end(), added.begin(), added.end());
    }
    lastIdentifier_ = identifier;
    const std::string text = join(all);
    const bool isTooLong = !isOutermost && text.size() > kMostListBytes;
    name.text += "<" + (isTooLong ? "..." : text);
    name.text += name.text.back() == '>' ? " >" : ">";
  }

  Types argument() {
    const Nesting nesting(depth_);
    if (isAt("L")) return {{expression()}};
    if (take("X")) {
      Types value{{expression()}};
      expect("E");
      return value;
    }
    if (!take("J")) return type();
    Types pack;
    while (!take("E")) {
      for (Type& each : argument()) pack.push_back(std::move(each));
    }
    return pack;
  }

  Types substitution() {
    if (const auto standard = takeOneOf(kStandardNames)) return {{*standard}};
    expect("S");
    return substitutions_.at(index(36));
  }

  Types parameter() {
    expect("T");
    const size_t place = index();
    if (isInLambda_ || place >= arguments_.size()) return {{"auto:" + std::to_string(place + 1)}};
    return arguments_[place];
  }

  Types type() {
    const Nesting nesting(depth_);
    if (const auto plain = takeOneOf(kPlainTypes)) return {{*plain}};
    if (isAt("T") || (isAt("S") && !isAt("St"))) {
      Types known = isAt("T") ? remember(parameter()) : substitution();
      if (!isAt("I")) return known;
      Name instance{join(known)};
      addArguments(instance);
      return remember({{instance.text}});
    }
    return remember(newType());
  }

  Types newType() {
    std::string qualifiers;
    while (const auto qualifier = takeOneOf(kQualifiers)) qualifiers.insert(0, *qualifier);
    if (take("Do")) qualifiers += " noexcept";
    if (take("F")) {
      const std::string returned = join(type());
      return {{returned + " ",
               parameters([this] { return take("E") || take("RE") || take("OE"); }) + qualifiers}};
    }
    if (!qualifiers.empty()) return changeEach([&](Type& each) { each.before += qualifiers; });
    if (const auto sign = takeOneOf(kIndirections))
      return changeEach([&](Type& each) { addIndirection(each, *sign); });
    if (take("M")) {
      const std::string sign = join(type()) + "::*";
      return changeEach([&](Type& each) { addIndirection(each, each.after.empty() ? " " + sign : sign); });
    }
    if (take("A")) {
      const std::string size = isAtDigit() || isAt("_") ? digits() : expression();
      expect("_");
      return changeEach([&](Type& each) {
        if (each.after.empty()) each.before += ' ';
        each.after.insert(0, "[" + size + "]");
      });
    }
    if (take("Dv")) return {{"__vector(" + takeUpTo('_').append(") ").append(join(type()))}};
    if (take("Dp")) return type();
    if (take("DT") || take("Dt")) return {{"decltype (" + expressionsUpToEnd() + ")"}};
    if (take("u")) return {{sourceName()}};
    return {{name().text}};
  }

  // Reads a type, and changes it or each type of its pack.
  template <typename Change>
  Types changeEach(Change change) {
    Types types = type();
    for (Type& each : types) change(each);
    return types;
  }

  std::string expressionsUpToEnd() {
    Types all;
    while (!take("E")) all.push_back({expression()});
    return join(all);
  }

  std::string operand() { return "(" + expression() + ")"; }

  std::string expression() {
    const Nesting nesting(depth_);
    if (take("L")) return literal();
    if (isAt("T")) return join(parameter());
    if (isAtDigit()) return simpleName();
    if (take("sr")) return unresolvedName();
    if (take("sp")) return expression();
    if (take("st")) return "sizeof (" + join(type()) + ")";
    if (take("fp")) return "{parm#" + std::to_string(index() + 1) + "}";
    if (take("il")) return "{" + expressionsUpToEnd() + "}";
    if (const auto sign = takeOneOf(kUnaryOperators)) return *sign + operand();
    // The operands must be read in order, so each has a statement of its own.
    std::string text;
    if (take("tl")) {
      text = join(type());
      return text + "{" + expressionsUpToEnd() + "}";
    }
    if (take("cv") || take("sc")) {
      text = "(" + join(type()) + ")";
      return text + (take("_") ? "(" + expressionsUpToEnd() + ")" : operand());
    }
    if (take("cl")) {
      text = expression();
      return text + "(" + expressionsUpToEnd() + ")";
    }
    if (take("qu")) {
      text = operand() + "?";
      text += operand() + " : ";
      return text + operand();
    }
    const auto sign = takeOneOf(kBinaryOperators);
    require(sign.has_value());
    text = operand() + sign.value_or("");
    return text + operand();
  }

  std::string simpleName() {
    Name result{sourceName()};
    if (isAt("I")) addArguments(result);
    return result.text;
  }

  std::string unresolvedName() {
    // Without a type before them, the names of the scopes end with an "E". Older compilers leave that out.
    const bool hasType = !isAtDigit();
    std::string text = hasType ? join(type()) : simpleName();
    while (!hasType && isAtDigit()) text += "::" + simpleName();
    const bool hasMore = rest_.size() > 1 && std::isdigit(static_cast<uint8_t>(rest_[1])) != 0;
    if (hasType || (hasMore && take("E"))) text += "::" + simpleName();
    return text;
  }

  std::string literal() {
    if (take("_Z")) {
      std::string entity = encoding(true);
      expect("E");
      return entity;
    }
    if (take("b0E")) return "false";
    if (take("b1E")) return "true";
    const auto suffix = takeOneOf(kIntegerSuffixes);
    std::string text = suffix ? "" : "(" + join(type()) + ")";
    if (take("n")) text += '-';
    return text + takeUpTo('E') + suffix.value_or("");
  }

  std::string_view rest_;
  size_t depth_ = 0;
  std::vector<Types> substitutions_;
  // The template arguments of the function whose parameters are being read.
  std::vector<Types> arguments_;
  bool isInLambda_ = false;
  // A constructor has the name of its class.
  std::string lastIdentifier_;
  std::string bestSoFar_;
};

}  // namespace

std::string demangleAnyLength(std::string_view name) { return Reader(name).read(); }

std::string demangle(const std::string& name) {
  // Without this test, a C function called "f" would become "float".
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> whole(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (whole) return whole.get();
  const std::string own = demangleAnyLength(name);
  return own.empty() ? name : own;
}

}  // namespace gpu_tracer::cuda
