/* Flash rounds: a limited number of codes, each given to one account, once. Times are RFC 3339 texts, and
 * Redis's clock judges them. A role that works in steps, as CreateRound does, has the timeout for each. */
#ifndef EASY_ROUNDS_H
#define EASY_ROUNDS_H

#include "EasyPlugin.h"

enum {
  /* Easy_CreateRound_Params; gives Easy_Round, or Easy_Superseded if the name has ever been used. */
  Easy_CreateRound_Role = EASY_FOURCC('r', 'n', 'e', 'w'),
  /* Easy_ImportCodes_Params; gives Easy_Round. It takes all of the codes or none. */
  Easy_ImportCodes_Role = EASY_FOURCC('r', 'i', 'm', 'p'),
  /* Easy_Round_Params; gives Easy_Round. */
  Easy_GetRound_Role = EASY_FOURCC('r', 'g', 'e', 't'),
  /* Easy_ListRounds_Params; gives Easy_ListRounds_Result. */
  Easy_ListRounds_Role = EASY_FOURCC('r', 'l', 's', 't'),
  /* Easy_Round_Params; gives Easy_Round. */
  Easy_CloseRound_Role = EASY_FOURCC('r', 'c', 'l', 's'),
  /* Easy_ClaimCode_Params; gives Easy_ClaimCode_Result. Safe to repeat after any failure. */
  Easy_ClaimCode_Role = EASY_FOURCC('r', 'c', 'l', 'm'),
  /* Easy_RedeemCode_Params; gives Easy_RedeemCode_Result, or QTSS_ValueNotFound for a bad code. */
  Easy_RedeemCode_Role = EASY_FOURCC('r', 'r', 'd', 'm'),
  /* Easy_Winners_Params; gives Easy_ListWinners_Result, from this node's archive. */
  Easy_ListWinners_Role = EASY_FOURCC('r', 'w', 'i', 'n'),
  /* Easy_Winners_Params; gives Easy_ExportWinners_Result, from this node's archive. */
  Easy_ExportWinners_Role = EASY_FOURCC('r', 'c', 's', 'v')
};

typedef struct Easy_RoundCamera {
  Easy_Text serial;
  int64_t channel;
} Easy_RoundCamera;

typedef struct Easy_CreateRound_Params {
  uint32_t size;
  Easy_Text round;
  Easy_Text opens_at; /* now, if left out */
  Easy_Text closes_at;
  Easy_Text redeem_until; /* if left out, a day after the round closes, early or not */
  int64_t codes;          /* these two are generated */
  int64_t reserved_codes;
  int64_t imported_codes; /* these two are to come through ImportCodes */
  int64_t imported_reserved_codes;
  Easy_List allow; /* of Easy_Text */
  Easy_List deny;  /* of Easy_Text */
  Easy_Text series;
  Easy_List cameras; /* of Easy_RoundCamera */
} Easy_CreateRound_Params;

typedef struct Easy_ImportCodes_Params {
  uint32_t size;
  Easy_Text round;
  Easy_List codes; /* of Easy_Text */
  bool reserved;
} Easy_ImportCodes_Params;

typedef struct Easy_Round_Params {
  uint32_t size;
  Easy_Text round;
} Easy_Round_Params;

typedef struct Easy_RankCounts {
  Easy_Text rank; /* "ordinary", "allowed" or "denied" */
  int64_t visits; /* the sum of the next four */
  int64_t visits_won;
  int64_t visits_duplicate;
  int64_t visits_lost; /* sold out or denied */
  int64_t visits_not_open;
  int64_t accounts_won;
  int64_t accounts_lost; /* exact below 100,000, and beyond that an estimate */
} Easy_RankCounts;

typedef struct Easy_Round {
  uint32_t size;
  Easy_Text round;
  Easy_Text series;
  Easy_Text state; /* "loading", "scheduled", "open", "closed" or "retired" */
  Easy_Text opens_at;
  Easy_Text closes_at;
  Easy_Text redeem_until;
  int64_t codes; /* generated and imported */
  int64_t reserved_codes;
  int64_t codes_left;
  int64_t reserved_codes_left;
  int64_t codes_missing; /* still to be imported, of both pools */
  bool needs_replica;
  bool archived;     /* by some node */
  Easy_List cameras; /* of Easy_RoundCamera */
  Easy_List counts;  /* of Easy_RankCounts */
} Easy_Round;

typedef struct Easy_ListRounds_Params {
  uint32_t size;
  Easy_Text cursor;
  int64_t limit;
} Easy_ListRounds_Params;

typedef struct Easy_ListRounds_Result {
  uint32_t size;
  Easy_List rounds; /* of Easy_Round, by name */
  Easy_Text next_cursor;
} Easy_ListRounds_Result;

typedef struct Easy_ClaimCode_Params {
  uint32_t size;
  Easy_Text round;
  Easy_Text account;
} Easy_ClaimCode_Params;

typedef struct Easy_ClaimCode_Result {
  uint32_t size;
  Easy_Text status; /* "won", "duplicate", "denied", "sold_out" or "not_open" */
  Easy_Text code;   /* with the first two */
  Easy_Text won_in; /* the round of that code, if it is another of the series */
} Easy_ClaimCode_Result;

typedef struct Easy_RedeemCode_Params {
  uint32_t size;
  Easy_Text round;
  Easy_Text account;
  Easy_Text code;
  int64_t ttl_ms; /* an hour if left out, and never past redeem_until */
} Easy_RedeemCode_Params;

typedef struct Easy_CameraPass {
  Easy_Text serial;
  int64_t channel;
  Easy_Text token;
  Easy_Text rtsp_url;
  Easy_Text hls_url;
  int64_t expires_at_ms;
} Easy_CameraPass;

typedef struct Easy_RedeemCode_Result {
  uint32_t size;
  Easy_List cameras; /* of Easy_CameraPass */
} Easy_RedeemCode_Result;

typedef struct Easy_Winners_Params {
  uint32_t size;
  Easy_Text round;
  Easy_Text cursor;
  int64_t limit;
} Easy_Winners_Params;

typedef struct Easy_Winner {
  Easy_Text account;
  Easy_Text code;
  Easy_Text rank;
  Easy_Text won_at;
} Easy_Winner;

typedef struct Easy_ListWinners_Result {
  uint32_t size;
  Easy_List winners; /* of Easy_Winner, in the order in which they won */
  Easy_Text next_cursor;
} Easy_ListWinners_Result;

typedef struct Easy_ExportWinners_Result {
  uint32_t size;
  Easy_Text csv; /* the first page begins with the header */
  Easy_Text next_cursor;
} Easy_ExportWinners_Result;

#endif
