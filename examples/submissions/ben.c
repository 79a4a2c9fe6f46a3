#include <stdio.h>

int main(void) {
    long long count, number, least = 0, most = 0;
    scanf("%lld", &count);
    for (int i = 0; i < count; i++) {
        scanf("%lld", &number);
        if (i == 0 || number < least) least = number;
        if (number > most) most = number;
    }
    printf("%lld\n", most - least);
}
