/* Checks the names and types in contracts. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

/* What an expression gives. After an error it is SORT_ANY, which fits everywhere. */
enum sort {
    SORT_BOOL = 1,
    SORT_INTEGER = 2,
    SORT_REAL = 4,
    SORT_COMPLEX = 8,
    SORT_TEXT = 16,
    SORT_POINTER = 32,
    SORT_NUMBERS = 64, /* an array of them */
    SORT_OTHER_ARRAY = 128,
    SORT_NULL = 256,
    SORT_OTHER = 512,
    SORT_NUMBER = SORT_INTEGER | SORT_REAL,
    SORT_ARRAY = SORT_NUMBERS | SORT_OTHER_ARRAY,
    SORT_ANY = 1023
};

struct contract {
    struct analysis *analysis;
    const struct symbol *type;
    const struct method *method; /* NULL in an invariant */
    enum clause_kind kind;
};

static const struct builtin {
    const char *name;
    unsigned result;
    unsigned operands[4];
} builtins[] = {
    {"dimen", SORT_INTEGER, {SORT_ARRAY}},
    {"size", SORT_INTEGER, {SORT_ARRAY}},
    {"lower", SORT_INTEGER, {SORT_ARRAY, SORT_INTEGER}},
    {"upper", SORT_INTEGER, {SORT_ARRAY, SORT_INTEGER}},
    {"stride", SORT_INTEGER, {SORT_ARRAY, SORT_INTEGER}},
    {"all", SORT_BOOL, {0}},
    {"any", SORT_BOOL, {0}},
    {"none", SORT_BOOL, {0}},
    {"count", SORT_INTEGER, {0}},
    {"min", SORT_REAL, {SORT_NUMBERS}},
    {"max", SORT_REAL, {SORT_NUMBERS}},
    {"sum", SORT_REAL, {SORT_NUMBERS}},
    {"nonDecr", SORT_BOOL, {SORT_NUMBERS}},
    {"nonIncr", SORT_BOOL, {SORT_NUMBERS}},
    {"irange", SORT_BOOL, {SORT_NUMBER | SORT_NUMBERS, SORT_NUMBER, SORT_NUMBER}},
    {"range", SORT_BOOL, {SORT_NUMBER | SORT_NUMBERS, SORT_NUMBER, SORT_NUMBER, SORT_NUMBER}},
    {"nearEqual", SORT_BOOL, {SORT_NUMBER | SORT_NUMBERS, SORT_NUMBER | SORT_NUMBERS, SORT_NUMBER}},
};

static unsigned sort_of(struct contract *contract, const struct expression *expression);

static unsigned refuse(struct contract *contract, const struct expression *expression, const char *reason)
{
    complain(contract->analysis, expression->place, "'%s' %s", expression->text, reason);
    return SORT_ANY;
}

static bool is_one_of(const char *text, const char *words)
{
    size_t length = strlen(text);
    for (const char *at = strstr(words, text); at; at = strstr(at + 1, text))
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static unsigned sort_of_type(const struct type *type)
{
    static const unsigned sorts[] = {SORT_OTHER,   SORT_BOOL,    SORT_INTEGER, SORT_COMPLEX, SORT_REAL,
                                     SORT_COMPLEX, SORT_REAL,    SORT_INTEGER, SORT_INTEGER, SORT_POINTER,
                                     SORT_TEXT,    SORT_POINTER, SORT_INTEGER, SORT_OTHER};
    if (type->kind < SIDL_KIND_ARRAY)
        return sorts[type->kind];
    return sorts[type->element] & (SORT_NUMBER | SORT_COMPLEX) ? SORT_NUMBERS : SORT_OTHER_ARRAY;
}

static unsigned sort_of_name(struct contract *contract, const struct expression *name)
{
    const struct method *method = contract->method;
    bool is_ensure = contract->kind == CLAUSE_ENSURE;
    if (method)
        FOR_EACH (param, method->params)
            if (strcmp(param->name, name->text) == 0)
                return param->mode != SIDL_MODE_OUT || is_ensure
                           ? sort_of_type(&param->type)
                           : refuse(contract, name,
                                    "is an out argument, so only an ensure clause can use it");
    if (is_one_of(name->text, "true false"))
        return SORT_BOOL;
    if (strcmp(name->text, "null") == 0)
        return SORT_NULL;
    if (!is_one_of(name->text, "result pure"))
        return refuse(contract, name,
                      method ? "is no argument of this method" : "is unknown: an invariant has no arguments");
    if (!is_ensure || !method)
        return refuse(contract, name, "can stand only in an ensure clause");
    if (*name->text == 'p')
        return SORT_BOOL;
    return method->result.type.kind ? sort_of_type(&method->result.type)
                                    : refuse(contract, name, "means nothing in a void method");
}

static void expect_sort(struct contract *contract, const struct expression *user,
                        const struct expression *operand, unsigned sorts)
{
    if (!(sort_of(contract, operand) & sorts))
        complain(contract->analysis, operand->place, "'%s' has the wrong type for '%s'",
                 expression_spelling(contract->analysis->arena, operand), user->text);
}

/* The operand of all, any, none and count. */
static void check_elementwise(struct contract *contract, const struct expression *call)
{
    const struct expression *relation = call->operands.count == 1 ? call->operands.items[0] : NULL;
    while (relation && relation->kind == EXPRESSION_GROUP)
        relation = relation->operands.items[0];
    if (!relation || relation->kind != EXPRESSION_BINARY || !is_one_of(relation->text, "== != < <= > >=")) {
        refuse(contract, call, "takes one comparison with an array");
        return;
    }
    unsigned left = sort_of(contract, relation->operands.items[0]);
    unsigned right = sort_of(contract, relation->operands.items[1]);
    const unsigned numeric = SORT_NUMBER | SORT_COMPLEX | SORT_NUMBERS;
    if (!(left & numeric) || !(right & numeric) || !((left | right) & SORT_NUMBERS))
        refuse(contract, call, "compares an array of numbers with a number or with another such array");
}

static unsigned sort_of_builtin(struct contract *contract, const struct expression *call,
                                const struct builtin *builtin)
{
    size_t count = 0;
    while (count < 4 && builtin->operands[count])
        count++;
    if (!count)
        check_elementwise(contract, call);
    else if (call->operands.count != count)
        return refuse(contract, call, "has the wrong number of arguments");
    for (size_t i = 0; i < count; i++)
        expect_sort(contract, call, call->operands.items[i], builtin->operands[i]);
    return builtin->result;
}

static bool declares_pure(const struct method *method)
{
    FOR_EACH (check, method->checks) {
        const struct expression *expression = check->expression;
        while (expression->kind == EXPRESSION_GROUP || expression->kind == EXPRESSION_UNARY)
            expression = expression->operands.items[0];
        if (expression->kind == EXPRESSION_NAME && strcmp(expression->text, "pure") == 0)
            return true;
    }
    return false;
}

static unsigned sort_of_call(struct contract *contract, const struct expression *call)
{
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        if (strcasecmp(builtins[i].name, call->text) == 0)
            return sort_of_builtin(contract, call, &builtins[i]);
    const struct slot *slot = symbol_find_slot(contract->type, call->text);
    if (!slot)
        return contract->type->is_damaged
                   ? SORT_ANY
                   : refuse(contract, call, "is no method of this type, and not built in");
    const struct method *callee = slot->method;
    bool is_pure = declares_pure(callee);
    FOR_EACH (origin, slot->origins)
        is_pure |= declares_pure(origin);
    if (callee == contract->method)
        return refuse(contract, call, "cannot be called in its own contract");
    if (!is_pure)
        return refuse(contract, call, "cannot be called in a contract unless it has 'ensure is pure;'");
    if (contract->method && (contract->method->flags & ~callee->flags & SIDL_METHOD_STATIC))
        return refuse(contract, call, "needs an object, which a static method has not");
    if (call->operands.count != callee->params.count)
        return refuse(contract, call, "has the wrong number of arguments");
    for (size_t i = 0; i < call->operands.count; i++) {
        unsigned sort = sort_of_type(&callee->params.items[i]->type);
        expect_sort(contract, call, call->operands.items[i], sort & SORT_NUMBER ? SORT_NUMBER : sort);
    }
    return sort_of_type(&callee->result.type);
}

static bool can_be_equal(unsigned a, unsigned b)
{
    const unsigned numeric = SORT_NUMBER | SORT_COMPLEX;
    const unsigned nullable = SORT_TEXT | SORT_POINTER | SORT_ARRAY;
    return (a & b) || ((a & numeric) && (b & numeric)) || (((a | b) & SORT_NULL) && ((a | b) & nullable));
}

static unsigned sort_of_binary(struct contract *contract, const struct expression *binary)
{
    unsigned left = sort_of(contract, binary->operands.items[0]);
    unsigned right = sort_of(contract, binary->operands.items[1]);
    unsigned takes = SORT_NUMBER | SORT_COMPLEX;
    unsigned gives = left | right;
    if (is_one_of(binary->text, "== !="))
        return can_be_equal(left, right) ? SORT_BOOL
                                         : refuse(contract, binary, "cannot compare these two types");
    if (is_one_of(binary->text, "and or xor implies iff")) {
        takes = gives = SORT_BOOL;
    } else if (is_one_of(binary->text, "< <= > >=")) {
        takes = SORT_NUMBER;
        gives = SORT_BOOL;
    } else if (is_one_of(binary->text, "& | ^ <<< >>> % rem")) {
        takes = gives = SORT_INTEGER;
    }
    return (left & takes) && (right & takes) ? gives
                                             : refuse(contract, binary, "has an operand of the wrong type");
}

static unsigned sort_of(struct contract *contract, const struct expression *expression)
{
    static const unsigned literals[] = {0, SORT_INTEGER, SORT_REAL, SORT_COMPLEX, SORT_INTEGER, SORT_TEXT};
    switch (expression->kind) {
    case EXPRESSION_NAME:
        return sort_of_name(contract, expression);
    case EXPRESSION_CALL:
        return sort_of_call(contract, expression);
    case EXPRESSION_GROUP:
        return sort_of(contract, expression->operands.items[0]);
    case EXPRESSION_BINARY:
        return sort_of_binary(contract, expression);
    case EXPRESSION_UNARY: {
        unsigned takes = *expression->text == '~' ? SORT_INTEGER : SORT_NUMBER | SORT_COMPLEX;
        unsigned sort = sort_of(contract, expression->operands.items[0]) &
                        (is_one_of(expression->text, "is not") ? SORT_BOOL : takes);
        return sort ? sort : refuse(contract, expression, "has an operand of the wrong type");
    }
    default:
        return literals[expression->kind];
    }
}

static void check_all(struct contract *contract, check_list checks)
{
    struct analysis *analysis = contract->analysis;
    FOR_EACH (check, checks) {
        contract->kind = check->kind;
        if (!(sort_of(contract, check->expression) & SORT_BOOL))
            complain(analysis, check->expression->place, "a check must be true or false");
        if (!analysis->first_contract && contract->type->is_input)
            analysis->first_contract = check;
    }
}

void check_contracts(struct analysis *analysis, const struct symbol *type)
{
    struct contract contract = {.analysis = analysis, .type = type};
    check_all(&contract, type->invariants);
    FOR_EACH (method, type->methods) {
        contract.method = method;
        if (!method->is_implied)
            check_all(&contract, method->checks);
    }
}
