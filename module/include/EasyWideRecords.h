/* Records of many free-form fields, such as a device's profile, that are cheap to read whole. */
#ifndef EASY_WIDE_RECORDS_H
#define EASY_WIDE_RECORDS_H

#include "EasyPlugin.h"

enum {
  /* Easy_WriteRecord_Params; gives Easy_WriteRecord_Result. Replaces the record. */
  Easy_SetRecord_Role = EASY_FOURCC('s', 'w', 'i', 'd'),
  /* The same, but the fields that it does not name stay. */
  Easy_UpdateRecord_Role = EASY_FOURCC('u', 'w', 'i', 'd'),
  /* Easy_GetRecord_Params; gives Easy_WideRecord. */
  Easy_GetRecord_Role = EASY_FOURCC('g', 'w', 'i', 'd'),
  /* Easy_GetRecords_Params; gives Easy_GetRecords_Result. It keeps no order with writes that have not
   * completed. */
  Easy_GetRecords_Role = EASY_FOURCC('m', 'w', 'i', 'd'),
  /* Easy_DelRecord_Params; gives Easy_DelRecord_Result. */
  Easy_DelRecord_Role = EASY_FOURCC('d', 'w', 'i', 'd')
};

typedef struct Easy_RecordField {
  Easy_Text name;
  Easy_Text value;
} Easy_RecordField;

typedef struct Easy_WriteRecord_Params {
  uint32_t size;
  Easy_Text key;
  Easy_List fields;   /* of Easy_RecordField */
  int64_t ttl_ms;     /* if left out, the one that the record has, or 30 days. Each write starts it anew */
  int64_t if_version; /* fail with Easy_Superseded unless the record has this version */
  Easy_List remove;   /* of Easy_Text; only UpdateRecord reads it */
} Easy_WriteRecord_Params;

typedef struct Easy_WriteRecord_Result {
  uint32_t size;
  int64_t version;
} Easy_WriteRecord_Result;

typedef struct Easy_GetRecord_Params {
  uint32_t size;
  Easy_Text key;
  Easy_List only; /* of Easy_Text; every field if left out */
} Easy_GetRecord_Params;

typedef struct Easy_WideRecord {
  uint32_t size;
  Easy_Text key;
  int64_t version;
  Easy_List fields; /* of Easy_RecordField, in the order in which they were added */
} Easy_WideRecord;

typedef struct Easy_GetRecords_Params {
  uint32_t size;
  Easy_List keys; /* of Easy_Text */
  Easy_List only; /* of Easy_Text; every field if left out */
} Easy_GetRecords_Params;

typedef struct Easy_GetRecords_Result {
  uint32_t size;
  Easy_List records; /* of Easy_WideRecord: those that exist, in the order asked for */
} Easy_GetRecords_Result;

typedef struct Easy_DelRecord_Params {
  uint32_t size;
  Easy_Text key;
} Easy_DelRecord_Params;

typedef struct Easy_DelRecord_Result {
  uint32_t size;
  bool removed;
} Easy_DelRecord_Result;

#endif
