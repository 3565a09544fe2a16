// The descriptions that several roles of rounds share.
#pragma once

#include "module/roles/Catalogue.h"

namespace easy {

template <typename Struct>
constexpr Field kRoundField = EASY_FIELD(Struct, round, "The round's name").Name();
template <typename Struct>
constexpr Field kAccountField = EASY_FIELD(Struct, account, "Who asks").Printable(128).Required();
template <typename Struct>
constexpr Field kCursorField = EASY_FIELD(Struct, cursor, "The last page's next_cursor").Printable(128);
template <typename Struct>
constexpr Field kNextCursorField = EASY_FIELD(Struct, next_cursor,
                                              "Where the next page begins; empty at the end");

inline constexpr Easy_Field kRoundCameraFields[] = {kSerialField<Easy_RoundCamera>,
                                                    kChannelField<Easy_RoundCamera>};
inline constexpr Easy_Shape kRoundCameraShape = ShapeOf<Easy_RoundCamera>(kRoundCameraFields);

inline constexpr Easy_Field kRankCountsFields[] = {
    EASY_FIELD(Easy_RankCounts, rank, "ordinary, allowed or denied"),
    EASY_FIELD(Easy_RankCounts, visits, "Claims that were answered: the sum of the next four"),
    EASY_FIELD(Easy_RankCounts, visits_won, "Answered won"),
    EASY_FIELD(Easy_RankCounts, visits_duplicate, "Answered duplicate"),
    EASY_FIELD(Easy_RankCounts, visits_lost, "Answered sold_out or denied"),
    EASY_FIELD(Easy_RankCounts, visits_not_open, "Answered not_open"),
    EASY_FIELD(Easy_RankCounts, accounts_won, "Accounts that have a code of this round"),
    EASY_FIELD(Easy_RankCounts, accounts_lost, "Accounts that lost; from 100,000 on, an estimate")};
inline constexpr Easy_Shape kRankCountsShape = ShapeOf<Easy_RankCounts>(kRankCountsFields);

inline constexpr Easy_Field kRoundFields[] = {
    EASY_FIELD(Easy_Round, round, "Its name"),
    EASY_FIELD(Easy_Round, series, "The series whose winners it shares, if any"),
    EASY_FIELD(Easy_Round, state, "loading, scheduled, open, closed or retired"),
    EASY_FIELD(Easy_Round, opens_at, "When it opens"),
    EASY_FIELD(Easy_Round, closes_at, "When it closes, or was closed"),
    EASY_FIELD(Easy_Round, redeem_until, "When its codes stop giving tokens"),
    EASY_FIELD(Easy_Round, codes, "The size of the general pool"),
    EASY_FIELD(Easy_Round, reserved_codes, "The size of the reserved pool"),
    EASY_FIELD(Easy_Round, codes_left, "In the general pool"),
    EASY_FIELD(Easy_Round, reserved_codes_left, "In the reserved pool"),
    EASY_FIELD(Easy_Round, codes_missing, "Codes that must be imported before it can open"),
    EASY_FIELD(Easy_Round, needs_replica, "Whether a replica must confirm each code before it is told"),
    EASY_FIELD(Easy_Round, archived, "Whether some node has it in its archive"),
    EASY_FIELD(Easy_Round, cameras, "What its codes give tokens for").Items(kRoundCameraShape),
    EASY_FIELD(Easy_Round, counts, "For each rank of account").Items(kRankCountsShape)};
inline constexpr Easy_Shape kRoundShape = ShapeOf<Easy_Round>(kRoundFields);

}  // namespace easy
